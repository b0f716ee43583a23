// The ways into a room: the lobby, links and passwords.
import assert from "node:assert/strict";
import { CLASSIC, pageTest } from "./harness.js";

pageTest("the lobby follows the rooms, and a game can be watched", async ({ server, open }) => {
  const tab = await open();
  await tab.sees("No public rooms");
  const bob = await server.connect().join("r", { name: "Bob", rules: CLASSIC });
  await server.connect().join("r", { name: "Cy" });
  await bob.insert(2);
  await tab.sees("Bob, Cy", "#rooms");
  await tab.press("Watch r");
  await tab.seesStatus("Cy to move");
  await tab.seesBoard("..1....");
});

pageTest("quick play pairs two tabs of one browser", async ({ open }) => {
  const first = await open();
  await first.press("Quick play");
  await first.seesStatus("Waiting for one more player");
  const second = await open("", { beside: first });
  await second.press("Quick play");
  await first.play(1);
  await second.play(2);
  await first.seesBoard(".12....");
  assert.equal(first.page.url(), second.page.url());
});

pageTest("the computer answers a move", async ({ open }) => {
  const tab = await open();
  await tab.page.getByLabel("Easy").check();
  await tab.press("Play the computer");
  await tab.play(3);
  await tab.seesStatus(/^Your turn$/);
  await tab.press("Ask to undo");
  await tab.sees("A move was taken back");
  await tab.seesBoard(".......", ".......");
});

pageTest(
  "the form's rules reach the server, and a refusal reopens it",
  async ({ server, open }) => {
    const tab = await open();
    await tab.press("Make a room");
    await tab.type("Room name", "Den");
    await tab.type("In a row", "9");
    await tab.type("Players", "3");
    await tab.page.getByLabel("Clock").selectOption("30 seconds a move");
    await tab.page.getByLabel("Diagonal").uncheck();
    await tab.press("Make the room");
    await tab.sees("more than the board can hold", "#room-dialog");

    await tab.type("Columns", "");
    await tab.press("Make the room");
    await tab.seesStatus("Waiting for 2 more players");
    const { n, rows, cols, seats, clock, diagonals } = (await server.connect().join("den")).joined
      .rules;
    assert.deepEqual(
      [n, rows, cols, seats, clock, diagonals],
      [9, 6, undefined, 3, { per_move: 30 }, false],
    );
  },
);

pageTest("an invitation to a private room asks for its password", async ({ open, urls }) => {
  const host = await open("", { permissions: ["clipboard-read", "clipboard-write"] });
  await host.press("Make a room");
  await host.type("Password", "sesame");
  await host.press("Make the room");
  await host.page.locator("#copy-invitation").click();
  await host.sees("Link copied");

  const guest = await open(await host.page.evaluate(() => navigator.clipboard.readText()));
  await guest.type("Password", "barley");
  await guest.press("Enter");
  await guest.sees("not the room's password");
  await guest.type("Password", "sesame");
  await guest.press("Enter");
  await guest.type("Your name", "Guest");
  await guest.press("Take a seat");
  await host.play(0);
  await host.seesStatus("Guest to move");

  const { token } = JSON.parse(await host.page.evaluate(() => sessionStorage["connectn.ticket"]));
  assert(token);
  assert.deepEqual(
    urls.filter((url) => url.includes("sesame") || url.includes(token)),
    [],
  );
});

pageTest("a link to a room that is gone says so, and makes none", async ({ open }) => {
  const tab = await open("#/room/gone");
  await tab.sees("There is no such room");
  await tab.press("Go to the lobby");
  await tab.sees("No public rooms");
});

const password = "sésame ouvre-toi";

pageTest(
  "a server's password is asked for once a tab, for play and for records",
  async ({ server, open, urls }) => {
    const bob = server.connect();
    bob.send("hello", { password });
    await bob.join("r", { name: "Bob" });

    async function logIn(tab) {
      await tab.type("Password", "barley");
      await tab.press("Enter");
      await tab.sees("not this server's password");
      await tab.type("Password", password);
      await tab.press("Enter");
    }
    const player = await open();
    await logIn(player);
    await player.press("Join r");
    await player.seesStatus("Bob to move");
    await player.page.reload();
    await player.seesStatus("Bob to move");

    const reader = await open(`#/replay/${bob.joined.record}`);
    await logIn(reader);
    await reader.seesStatus("Before the first move");
    assert.deepEqual(
      urls.filter((url) => /ouvre|barley/.test(url)),
      [],
    );
  },
  { password },
);
