// Gives each test a server and a Chromium of its own, and speaks of the page as a user would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { Server } from "./server.js";

/** Only a failing test waits this long. */
const PATIENCE_MS = 60_000;

export const CLASSIC = { rows: 6, cols: 7 };
export const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true };

const playwright = await import("playwright-core").catch((error) => {
  if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
});

export function launchChromium() {
  const path = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" });
  return playwright.chromium.launch({ executablePath: path.trim() });
}

export class Tab {
  constructor(page) {
    this.page = page;
  }

  press(name) {
    const [button, link] = ["button", "link"].map((role) => {
      return this.page.getByRole(role, { name, exact: true });
    });
    return button.or(link).click();
  }

  type(label, text) {
    return this.page.getByLabel(label).filter({ visible: true }).fill(text);
  }

  sees(text, where = "body") {
    return this.page.locator(where).getByText(text).filter({ visible: true }).first().waitFor();
  }

  seesStatus(text) {
    return this.sees(text, "#status");
  }

  /** Where a cell of a classic board is on the canvas, which it fills but for a rim and a ruler. */
  async placeOf(col, row) {
    const { width, height } = await this.page.locator("#board").boundingBox();
    const cell = Math.floor(Math.min(width / 7.32, (height - 26) / 6.32, 112));
    return { x: width / 2 + (col - 3) * cell, y: (height - 26) / 2 + (2.5 - row) * cell, cell };
  }

  /** Waits for its turn on a classic board, and plays by `click` or by `tap`. */
  async play(col, how = "click") {
    await this.seesStatus("Your turn");
    const { x, y } = await this.placeOf(col, 5);
    const told = await this.page.locator("#narration").textContent();
    await this.page.locator("#board")[how]({ position: { x, y } });
    // Until the page has shown this move, its "Your turn" is the old one.
    await this.page.waitForFunction(
      (old) => document.getElementById("narration").textContent !== old,
      told,
    );
  }

  /** Waits until the canvas shows a classic board's bottom rows like this, top row first. */
  async seesBoard(...picture) {
    const places = [];
    for (const [down, line] of picture.entries()) {
      for (const [col, mark] of [...line].entries()) {
        places.push({ mark, ...(await this.placeOf(col, picture.length - 1 - down)) });
      }
    }
    await this.page.mouse.move(0, 0);
    await this.page.waitForFunction((expected) => {
      const pen = document.getElementById("board").getContext("2d");
      return expected.every(({ mark, x, y, cell }) => {
        const [red, green, blue] = pen.getImageData(x + 0.3 * cell, y, 1, 1).data;
        return mark === (red - blue < 120 ? "." : green < 140 ? "1" : "2");
      });
    }, places);
  }
}

/**
 * A test whose body gets the `server`, and `open(route, options)`, which gives a Tab. The option
 * `beside` opens it in the same browser profile as another; the rest are Playwright's.
 * A script error, a breach of the content security policy or a request elsewhere fails the test.
 */
export function pageTest(name, body, serverOptions) {
  const skip = !playwright && "playwright-core is missing: ./run test installs it";
  test(name, { skip, timeout: 4 * PATIENCE_MS }, async (t) => {
    // The test's own hook, rather than this scope, since it also runs after a time-out.
    const owned = new AsyncDisposableStack();
    t.after(() => owned.disposeAsync());
    const server = owned.use(new Server(serverOptions));
    const browser = owned.use(await launchChromium());
    await server.start();

    const faults = [];
    const urls = [];
    async function open(route = "", { beside, ...options } = {}) {
      const context =
        beside?.page.context() ??
        (await browser.newContext({ reducedMotion: "reduce", ...options }));
      const page = await context.newPage();
      page.setDefaultTimeout(PATIENCE_MS);
      page.on("pageerror", (error) => faults.push(error.stack));
      page.on("console", (line) => /Security Policy/.test(line.text()) && faults.push(line.text()));
      for (const event of ["request", "websocket", "framenavigated"]) {
        page.on(event, (subject) => urls.push(subject.url().replace(/^ws/, "http")));
      }
      await page.goto(new URL(route, server.url).href);
      return new Tab(page);
    }

    await body({ server, open, urls }).finally(() => assert.deepEqual(faults, []));
    assert.deepEqual(
      urls.filter((url) => !url.startsWith(server.url)),
      [],
    );
  });
}

/** Seats a TCP client, Bob, as player 1 of the room "r", and then a tab, Ann, as player 2. */
export async function startMatch({ server, open }, rules = CLASSIC, options = {}) {
  const bob = await server.connect().join("r", { name: "Bob", rules });
  const ann = await open("#/room/r", options);
  await ann.type("Your name", "Ann");
  await ann.press("Take a seat");
  await bob.until("start");
  await ann.seesStatus("Bob to move");
  return { ann, bob };
}
