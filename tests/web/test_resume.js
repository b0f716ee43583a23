// Keeping a seat through reloads, lost connections and restarts.
import assert from "node:assert/strict";
import { CLASSIC, pageTest, startMatch } from "./harness.js";

pageTest("a reload in mid-game resumes the seat", async (rig) => {
  const { ann, bob } = await startMatch(rig);
  await bob.insert(0);
  await ann.play(1);
  await bob.play(1);
  await ann.page.reload();
  await bob.until("player", { player: 2, status: "back" });
  await ann.seesBoard(".1.....", "12.....");
  await ann.play(2);
  await bob.until("move", { player: 2, col: 2 });
});

pageTest("a reload before the game keeps the invitation good", async ({ server, open }) => {
  const tab = await open();
  await tab.press("Make a room");
  await tab.type("Room name", "r");
  await tab.type("Password", "sesame");
  await tab.press("Make the room");
  await tab.sees("Invite someone");
  await tab.page.reload();
  await tab.sees("Invite someone");
  await server.connect().join("r", { password: "sesame", rules: CLASSIC });
  await tab.seesStatus("Your turn");
});

for (const signal of ["SIGTERM", "SIGKILL"]) {
  pageTest(`a game rides out a restart after ${signal}`, async (rig) => {
    const { ann, bob } = await startMatch(rig);
    await bob.insert(0);
    await ann.play(1);
    await bob.until("move", { player: 2 });

    await rig.server.stop(signal);
    await ann.sees("Reconnecting", "#banner");
    await rig.server.start();
    const again = await rig.server.connect().join("r", { token: bob.joined.token });
    await again.insert(1);
    await ann.play(2);
    await again.until("move", { player: 2, col: 2, ply: 4 });
    await ann.seesBoard(".......", ".1.....", "122....");
    assert(await ann.page.locator("#banner").isHidden());
  });
}

for (const lost of ["request", "answer"]) {
  pageTest(`a move lands once when its ${lost} is lost with the connection`, async (rig) => {
    const { ann, bob } = await startMatch(rig);
    const sent = [];
    await ann.page.routeWebSocket(/ws$/, (page) => {
      const server = page.connectToServer();
      page.onMessage((text) => {
        sent.push(JSON.parse(text));
        const isFirstMove =
          text.includes('"insert"') && !sent.slice(0, -1).some((line) => line.after);
        if (!isFirstMove) return server.send(text);
        if (lost === "request") return page.close();
        server.onMessage(() => page.close());
        server.send(text);
      });
    });
    await ann.page.reload();
    await bob.insert(0);
    await ann.play(3);
    await bob.play(0);
    await ann.seesBoard("1......", "1..2...");
    await ann.play(4);
    await bob.until("move", { player: 2, col: 4, ply: 4 });
    assert(sent.findLast((line) => line.type === "join").since > 0);
  });
}

pageTest("a visit to the lobby keeps the seat, and Leave gives it up", async (rig) => {
  const { ann, bob } = await startMatch(rig);
  await ann.press("ConnectN lobby");
  await bob.until("player", { player: 2, status: "away" });
  await ann.press("Return to it");
  await bob.until("player", { player: 2, status: "back" });
  await ann.seesStatus("Bob to move");

  await ann.press("Leave");
  await ann.page.getByRole("dialog").getByRole("button", { name: "Leave" }).click();
  await bob.until("end", { winner: 1, reason: "resign" });
  await ann.sees("Quick play");
  assert(await ann.page.locator("#held").isHidden());
});

pageTest("the seat of a closed tab can be taken back from another", async (rig) => {
  const { ann, bob } = await startMatch(rig);
  const again = await rig.open("#/room/r", { beside: ann });
  await ann.page.close();
  await again.press("Take it back");
  await bob.insert(0);
  await again.play(1);
  await bob.until("move", { player: 2, col: 1 });
});

pageTest("a tab whose seat is taken with its token stays to watch", async (rig) => {
  const { ann, bob } = await startMatch(rig);
  const { token } = JSON.parse(await ann.page.evaluate(() => sessionStorage["connectn.ticket"]));
  await rig.server.connect().join("r", { token });
  await ann.sees("Watching", "header");
  await bob.insert(0);
  await ann.seesStatus("Ann to move");
});
