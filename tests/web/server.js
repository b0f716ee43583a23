// A real connectn-server, and clients of its game port.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

const BUILD = process.env.CONNECTN_BUILD ?? resolve(import.meta.dirname, "../../build");

const linesOf = (input) => createInterface({ input })[Symbol.asyncIterator]();

export class Client {
  #socket;
  #lines;

  constructor(port) {
    this.#socket = connect(port, "127.0.0.1").setNoDelay();
    this.#lines = linesOf(this.#socket);
  }

  send(type, fields) {
    this.#socket.write(`${JSON.stringify({ type, ...fields })}\n`);
  }

  /** Skips to the first line of this type with these fields. An error on the way fails. */
  async until(type, fields = {}) {
    const wanted = Object.entries({ type, ...fields });
    for (;;) {
      const { value, done } = await this.#lines.next();
      assert(!done, `closed while waiting for ${JSON.stringify(wanted)}`);
      const line = JSON.parse(value);
      if (wanted.every(([key, expected]) => line[key] === expected)) return line;
      assert.notEqual(line.type, "error", value);
    }
  }

  async join(room, fields) {
    this.send("join", { room, ...fields });
    this.joined = await this.until("joined");
    return this;
  }

  /** Waits for its turn, and plays. */
  async play(col) {
    while ((await this.until("move")).next !== this.joined.player);
    await this.insert(col);
  }

  insert(col) {
    this.send("insert", { col, id: "insert" });
    return this.until("ok", { id: "insert" });
  }

  close() {
    this.#socket.destroy();
  }
}

export class Server {
  #folder = mkdtempDisposableSync(join(tmpdir(), "connectn-test-"));
  #flags = [];
  #ports = { tcp: 0, http: 0 };
  #clients = [];
  #process = null;

  constructor({ password } = {}) {
    if (!password) return;
    writeFileSync(join(this.#folder.path, "password"), password, { mode: 0o600 });
    this.#flags = ["--password-file", "password"];
  }

  get url() {
    return `http://127.0.0.1:${this.#ports.http}/`;
  }

  /** On free ports the first time, and on the same ones after that. */
  async start() {
    const flags = ["--port", this.#ports.tcp, "--http-port", this.#ports.http, ...this.#flags];
    this.#process = spawn(resolve(BUILD, "server/connectn-server"), flags, {
      cwd: this.#folder.path,
    });
    this.log = "";
    this.#process.stderr.on("data", (text) => (this.log += text));
    for await (const line of linesOf(this.#process.stdout)) {
      const [, scheme, port] = line.match(/listening on (\w+):\/\/\S+:(\d+)/) ?? [];
      if (scheme) this.#ports[scheme] = Number(port);
      if (line.startsWith("Try it:")) return;
    }
    assert.fail(`the server did not start\n${this.log}`);
  }

  /** Any end but the one asked for fails: a crash, a sanitizer's finding or a leak. */
  async stop(signal = "SIGTERM") {
    const child = this.#process;
    this.#process = null;
    if (!child) return;
    if (child.kill(signal)) await once(child, "exit");
    assert(child.exitCode === 0 || child.signalCode === "SIGKILL", this.log);
  }

  connect() {
    this.#clients.push(new Client(this.#ports.tcp));
    return this.#clients.at(-1);
  }

  async [Symbol.asyncDispose]() {
    for (const client of this.#clients) client.close();
    await this.stop().finally(() => this.#folder.remove());
  }
}
