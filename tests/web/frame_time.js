// Prints what a frame costs while a board of 100,000 pieces is panned, at every zoom.
// Usage: node tests/web/frame_time.js
import { launchChromium, Tab } from "./harness.js";
import { Server } from "./server.js";

const PIECES = 100_000;
const COLUMNS = 400;
const FRAMES = 60;
const ZOOM_STEPS = 10;

/** Runs in the page. Resolves to the frames a second that it got. */
async function pan(frames) {
  const began = performance.now();
  for (let frame = 0; frame < frames; frame++) {
    const wheel = new WheelEvent("wheel", { deltaX: frame % 40 < 20 ? 3 : -3 });
    document.getElementById("board").dispatchEvent(wheel);
    await new Promise(requestAnimationFrame);
  }
  return (1000 * frames) / (performance.now() - began);
}

async function fillRoom(server, room, players) {
  const client = await server.connect().join(room, { rules: { mode: "open", n: 1000 } });
  for (let ply = 1; ply < PIECES; ply++) {
    client.send("insert", { col: ply % COLUMNS, player: 1 + Math.floor(Math.random() * players) });
  }
  await client.insert(0);
}

/** Returns what reads the CPU time of the page's thread, which without a GPU also fills the pixels. */
async function cpuClock(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  return async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "ThreadTime").value;
  };
}

await using server = new Server();
await using browser = await launchChromium();
await server.start();
for (const players of [2, 100]) {
  await fillRoom(server, `r${players}`, players);
  const tab = new Tab(await browser.newPage({ viewport: { width: 1440, height: 900 } }));
  tab.page.setDefaultTimeout(0);
  await tab.page.goto(`${server.url}#/room/r${players}`);
  await tab.seesStatus("100,000 pieces on the board");
  const readCpuMs = await cpuClock(tab.page);

  console.log(`${players} players, from every piece in view, zooming in 1.4 times a step`);
  for (let step = 0; step <= ZOOM_STEPS; step++) {
    const before = await readCpuMs();
    const rate = await tab.page.evaluate(pan, FRAMES);
    const cpuMs = ((await readCpuMs()) - before) / FRAMES;
    console.log(
      `  step ${step}: ${cpuMs.toFixed(1)} ms of CPU a frame, ${rate.toFixed(0)} frames/s`,
    );
    await tab.press("Zoom in");
  }
  await tab.page.close();
}
