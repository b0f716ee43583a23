// Records, by link.
import { CLASSIC, pageTest } from "./harness.js";

pageTest("a closed room's games replay, without the moves taken back", async ({ server, open }) => {
  const bob = await server.connect().join("r", { name: "Bob", rules: { ...CLASSIC, n: 2 } });
  const cy = await server.connect().join("r", { name: "Cy" });
  const allAsk = async (type, fields) => {
    for (const player of [bob, cy]) {
      player.send(type, { ...fields, id: type });
      await player.until("ok", { id: type });
    }
  };
  await bob.insert(6);
  await allAsk("offer", { what: "undo" });
  await bob.insert(0);
  await cy.insert(3);
  await bob.insert(1);
  await allAsk("offer", { what: "rematch" });
  await cy.insert(5);
  await allAsk("leave");

  const tab = await open(`#/replay/${bob.joined.record}`);
  await tab.seesStatus("Cy wins by resignation");
  await tab.seesBoard(".....2.");

  await tab.page.getByLabel("Game").selectOption("Game 1");
  await tab.seesStatus("Bob wins");
  await tab.seesBoard("11.2...");
  await tab.page.getByRole("slider").fill("1");
  await tab.seesBoard("1......");
  await tab.press("Next move");
  await tab.seesStatus("Cy played column 3");
  await tab.seesBoard("1..2...");
  await tab.page.getByRole("slider").press("Home");
  await tab.seesBoard(".......");
  await tab.press("Play");
  await tab.seesStatus("Bob wins");
});

pageTest("an open room of 20,000 pieces is watched, then replayed", async ({ server, open }) => {
  const bob = await server.connect().join("r", { rules: { mode: "open" } });
  for (let ply = 1; ply < 20_000; ply++)
    bob.send("insert", { col: ply % 200, player: 1 + (ply % 7) });
  await bob.insert(0);
  const tab = await open("#/room/r");
  await tab.seesStatus("20,000 pieces on the board");
  await tab.press("Replay");
  await tab.sees("20,000 / 20,000");
});

pageTest("an unknown record says so", async ({ open }) => {
  const tab = await open("#/replay/unknown");
  await tab.sees("There is no such record");
});
