// Playing: whole games, every way of making a move, and what stands around the board.
import assert from "node:assert/strict";
import { CLASSIC, pageTest, PHONE, startMatch } from "./harness.js";

pageTest("a whole game against a TCP client, and a rematch", async (rig) => {
  const { ann, bob } = await startMatch(rig);
  await bob.insert(0);
  for (const col of [1, 2, 3]) {
    await ann.play(col);
    await bob.play(col);
  }
  await ann.play(4);
  await bob.until("end", { winner: 2, reason: "win" });
  await ann.seesStatus("You win!");
  await ann.seesBoard(".111...", "12222..");

  await ann.press("Rematch");
  await bob.until("offer", { what: "rematch" });
  bob.send("offer", { what: "rematch" });
  await ann.seesStatus("Your turn");
  await ann.seesBoard(".......", ".......");
});

pageTest("the server's refusal of a move is shown", async (rig) => {
  const { ann, bob } = await startMatch(rig);
  await ann.page.locator("#board").click();
  await ann.sees("It is not your turn");
  await bob.insert(0);
  await ann.play(6);
  await bob.until("move", { player: 2, col: 6 });
});

pageTest("undo, draw and resignation", async (rig) => {
  const { ann, bob } = await startMatch(rig);
  await bob.insert(3);
  await ann.seesBoard("...1...");
  bob.send("offer", { what: "undo" });
  await ann.sees("Bob asks for an undo.");
  await ann.press("Accept");
  await ann.seesBoard(".......");

  await ann.press("Offer a draw");
  await bob.until("offer", { player: 2, what: "draw" });
  await bob.insert(0);
  await ann.page.locator("#offers p").waitFor({ state: "detached" });

  await ann.press("Resign");
  await ann.page.getByRole("dialog").getByRole("button", { name: "Resign" }).click();
  await ann.seesStatus("Bob wins by resignation");
});

pageTest("the chat keeps its last line in view when an offer shrinks it", async (rig) => {
  const { ann, bob } = await startMatch(rig);
  for (let line = 0; line < 15; line++) bob.send("chat", { text: `line ${line}` });
  await ann.sees("line 14");
  bob.send("offer", { what: "draw" });
  bob.send("chat", { text: "the last line" });
  await ann.sees("the last line");
  const below = (list) => list.scrollHeight - list.scrollTop - list.clientHeight;
  assert((await ann.page.locator("#messages").evaluate(below)) <= 1);
});

pageTest("the clock of the player on turn runs down, and the other stands", async (rig) => {
  const { ann } = await startMatch(rig, { clock: { initial: 600 } });
  await ann.sees(/^9:\d\d$/, "#seats li:first-child");
  await ann.sees("10:00", "#seats li:last-child");
});

pageTest("the keyboard plays, out to the last column there is", async (rig) => {
  const { ann, bob } = await startMatch(rig, {});
  const keys = async (...names) => {
    await ann.seesStatus("Your turn");
    for (const name of names) await ann.page.keyboard.press(name);
  };
  await bob.insert(0);
  await keys("ArrowLeft", "ArrowLeft", "Enter");
  await bob.until("move", { player: 2, col: -2 });

  await bob.insert(Number.MAX_SAFE_INTEGER - 1);
  await ann.sees("Show the last move");
  await keys("l", "ArrowRight", "ArrowRight", "Space");
  await bob.until("move", { player: 2, col: Number.MAX_SAFE_INTEGER });

  await bob.insert(0);
  await ann.sees("Bob: column 0, row 1");
  await ann.type("Go to column", String(1 - Number.MAX_SAFE_INTEGER));
  await keys("Enter", "Enter");
  await bob.until("move", { player: 2, col: 1 - Number.MAX_SAFE_INTEGER });
});

pageTest("a tap plays on a phone, where nothing overflows", async (rig) => {
  const { ann, bob } = await startMatch(rig, CLASSIC, PHONE);
  await bob.insert(0);
  await ann.play(5, "tap");
  await bob.until("move", { player: 2, col: 5 });
  await ann.seesBoard("1....2.");
  assert.equal(await ann.page.evaluate(() => document.documentElement.scrollWidth), 390);
});

pageTest("fingers pan and pinch an endless board without dropping a piece", async (rig) => {
  const { ann, bob } = await startMatch(rig, {}, PHONE);
  const { x, y, width } = await ann.page.locator("#board").boundingBox();
  const cell = Math.floor(width / 9);
  const screen = await ann.page.context().newCDPSession(ann.page);
  const touch = (type, ...cols) => {
    const touchPoints = cols.map((col, id) => ({ id, x: x + width / 2 + col * cell, y: y + 200 }));
    return screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  };
  const tap = async (col) => {
    await ann.seesStatus("Your turn");
    await touch("touchStart", col);
    await touch("touchEnd");
    return (await bob.until("move", { player: 2 })).col;
  };

  await bob.insert(0);
  await ann.sees("Bob: column 0");
  await touch("touchStart", 2);
  await touch("touchMove", -1);
  await touch("touchEnd");
  assert.equal(await tap(0), 3);

  await bob.insert(3);
  await ann.sees("Bob: column 3");
  await touch("touchStart", -4, 4);
  await touch("touchMove", -2, 2);
  await touch("touchEnd");
  assert.equal(await tap(2), 3 + 4);
});

pageTest("markup in a name or in chat stays text", async ({ server, open }) => {
  const [name, text] = ["<img src=x><b>Bob</b>", "<i>hello</i> &amp; <script>1</script>"];
  const bob = await server.connect().join("r", { name, rules: CLASSIC });
  const ann = await open();
  const assertNoMarkup = async () => {
    assert.equal(await ann.page.locator("main :is(img, b, i, script)").count(), 0);
  };
  await ann.sees(name, "#rooms");
  await assertNoMarkup();

  await ann.press("Join r");
  await ann.seesStatus(`${name} to move`);
  await ann.sees(name, "#seats");
  bob.send("chat", { text });
  await ann.sees(text, "#messages");
  await ann.page.getByPlaceholder("Say something").fill("<b>héllo</b>");
  await ann.press("Send");
  await bob.until("chat", { player: 2, text: "<b>héllo</b>" });
  await ann.sees("<b>héllo</b>", "#messages");
  await assertNoMarkup();
});

pageTest("a hundred seats have a hundred pieces that differ without colour", async (rig) => {
  await rig.server.connect().join("r", { rules: { seats: 100 } });
  const ann = await rig.open("#/room/r");
  await ann.seesStatus("Waiting for 99 more players");
  const marks = await ann.page.locator("#seats canvas").evaluateAll((icons) =>
    icons.map((icon) => {
      const { data } = icon.getContext("2d").getImageData(0, 0, icon.width, icon.height);
      const isDark = (at) => data[at + 3] === 255 && Math.max(...data.subarray(at, at + 3)) < 110;
      return Array.from({ length: data.length / 4 }, (_, index) => Number(isDark(4 * index))).join(
        "",
      );
    }),
  );
  assert.equal(new Set(marks).size, 100);
});
