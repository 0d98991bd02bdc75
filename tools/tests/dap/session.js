// Debugs mod.dat and double.dat in the current folder, and checks every message that the adapter
// sends against the protocol's schema. Usage: node session.js MULTIPROGS SCHEMA

const assert = require("node:assert/strict");
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const { test } = require("node:test");
const { DebugClient } = require("@vscode/debugadapter-testsupport");
const Ajv = require("ajv-draft-04");

const [multiprogs, schema] = process.argv.slice(2);
const ajv = new Ajv({ strict: false, validateFormats: false });
ajv.addSchema(JSON.parse(fs.readFileSync(schema)), "dap");

const threadId = 1;
const hooked = { program: "mod.dat", args: ["--addon", "double.dat"] };
const file = (name) => ({ path: fs.realpathSync(name) });

class Client extends DebugClient {
  violations = [];
  errors = [];
  output = "";

  constructor() {
    super("", "", "multiprogs");
    this.defaultTimeout = 120_000;
    this.adapter = spawn(multiprogs, ["debug", "--dap"], { stdio: ["pipe", "pipe", "inherit"] });
    this.exit = once(this.adapter, "exit");
    this.connect(this.adapter.stdout, this.adapter.stdin);
    this.on("output", (event) => (this.output += event.body.output));
  }

  dispatch(text) {
    const message = JSON.parse(text);
    const kind = message.type === "event" ? `${message.event}Event`
      : `${message.success ? message.command : "error"}Response`;
    const definition = `dap#/definitions/${kind[0].toUpperCase()}${kind.slice(1)}`;
    if (!ajv.validate(definition, message)) this.violations.push(`${ajv.errorsText()}: ${text}`);
    if (message.success === false) this.errors.push(message.body.error);
    super.dispatch(text);
  }

  async ask(command, args) {
    return (await this.send(command, args)).body;
  }

  /** Sends a request, and gives the body of the event that it leads to. */
  async until(event, command, args) {
    const [{ body }] = await Promise.all([this.waitForEvent(event), this.send(command, { threadId, ...args })]);
    return body;
  }

  /** The reason for the next stop, and the stack there as "name:line". */
  async go(command, args) {
    const { reason } = await this.until("stopped", command, args);
    const { stackFrames } = await this.ask("stackTrace", { threadId });
    return [reason, ...stackFrames.map((frame) => `${frame.name}:${frame.line}`)];
  }

  async variables(variablesReference) {
    const { variables } = await this.ask("variables", { variablesReference });
    return Object.fromEntries(variables.map((variable) => [variable.name, variable]));
  }

  async scope(frameId, name) {
    const { scopes } = await this.ask("scopes", { frameId });
    return scopes.find((scope) => scope.name === name).variablesReference;
  }
}

function session(name, body) {
  test(name, { timeout: 240_000 }, async (context) => {
    const client = new Client();
    context.after(() => client.adapter.kill());
    await Promise.all([client.waitForEvent("initialized"), client.initializeRequest()]);
    await body(client);
    await client.disconnectRequest();
    assert.deepEqual(await client.exit, [0, null]);
    assert.deepEqual(client.violations, []);
  });
}

session("steps from an addon's line through its hook into the mod and back", async (client) => {
  await client.launchRequest(hooked);
  const set = await client.ask("setBreakpoints", { source: file("double.qc"), breakpoints: [{ line: 10 }, { line: 99 }] });
  assert.deepEqual(set.breakpoints.map((point) => point.verified), [true, false]);

  const hook = "double_hurt [hook on hurt]";
  assert.deepEqual(await client.go("configurationDone"), ["breakpoint", `${hook}:10`, "main:28"]);
  assert.deepEqual(await client.go("stepIn"), ["step", "hurt:19", `${hook}:10`, "main:28"]);
  assert.deepEqual(await client.go("next"), ["step", "hurt:20", `${hook}:10`, "main:28"]);
  const { stackFrames } = await client.ask("stackTrace", { threadId, startFrame: 1, levels: 1 });
  assert.deepEqual(stackFrames.map((frame) => frame.source.path), [file("double.qc").path]);

  const frameId = stackFrames[0].id;
  const locals = await client.variables(await client.scope(frameId, "Locals"));
  assert.equal(locals.amount.value, "10");
  assert.equal((await client.variables(locals.target.variablesReference)).hits.value, "1");
  assert.equal((await client.variables(await client.scope(frameId, "Globals"))).doubled.value, "20");
  assert.deepEqual(Object.keys(await client.variables(await client.scope(frameId, "Entities"))), ["#0", "#1"]);
  assert.equal((await client.ask("evaluate", { frameId, expression: "target.health" })).result, "80");
  await assert.rejects(client.ask("evaluate", { frameId, expression: "absent" }), /there is no absent/);

  assert.deepEqual(await client.go("stepOut"), ["step", `${hook}:11`, "main:28"]);
  assert.deepEqual(await client.until("exited", "continue"), { exitCode: 0 });
  assert.equal(client.output, "done\n");
});

session("takes breakpoints before the launch, and watches a field", async (client) => {
  await client.ask("setFunctionBreakpoints", { breakpoints: [{ name: "hurt" }] });
  await client.configurationDoneRequest();
  const [placed, stop] = await Promise.all([client.waitForEvent("breakpoint"), client.go("launch", { program: "mod.dat" })]);
  assert.equal(placed.body.breakpoint.verified, true);
  assert.deepEqual(stop, ["function breakpoint", "hurt:19", "main:28"]);

  const { variablesReference } = await client.ask("evaluate", { frameId: 1, expression: "target" });
  const { dataId } = await client.ask("dataBreakpointInfo", { variablesReference, name: "health" });
  await client.ask("setDataBreakpoints", { breakpoints: [{ dataId }] });
  const { reason, text } = await client.until("stopped", "continue");
  assert.deepEqual([reason, text], ["data breakpoint", "#1.health: 100 -> 90, written by hurt (mod.dat, mod.qc:19)"]);
});

session("stops on a condition, and sets variables", async (client) => {
  await client.launchRequest({ program: "mod.qc" });
  const breakpoints = [{ name: "factorial", condition: "n == 2" }, { name: "hurt", condition: "n ==" }];
  const set = await client.ask("setFunctionBreakpoints", { breakpoints });
  assert.deepEqual(set.breakpoints.map((point) => point.verified), [true, false]);
  assert.deepEqual(await client.go("configurationDone"), ["function breakpoint", "factorial:11", "factorial:13", "main:30"]);

  const evaluate = async (expression, context) => (await client.ask("evaluate", { frameId: 1, expression, context })).result;
  const variablesReference = await client.scope(1, "Locals");
  assert.equal((await client.ask("setVariable", { variablesReference, name: "n", value: "n * 2" })).value, "4");
  const crate = await client.ask("evaluate", { frameId: 1, expression: "crate.origin" });
  await client.ask("setVariable", { variablesReference: crate.variablesReference, name: "y", value: "7" });
  assert.equal((await client.variables(crate.variablesReference)).y.value, "7");
  await client.ask("setExpression", { frameId: 1, expression: "table[1]", value: "n + 1" });
  await evaluate("total += 5", "repl");
  await assert.rejects(evaluate("total = 0", "watch"), /would change the program/);
  assert.equal(await evaluate("crate.origin + [table[1], 0, total]"), "'6 7 18'");
  assert.ok(client.errors.some((error) => /would change the program/.test(error.format)));
});

session("stops at an error with the frame intact", async (client) => {
  await client.launchRequest({ program: "mod.dat", args: ["crash"] });
  assert.deepEqual(await client.go("configurationDone"), ["exception", "crash:38"]);
  assert.match((await client.ask("exceptionInfo", { threadId })).description, /null function/);
  assert.equal((await client.variables(await client.scope(1, "Locals"))).note.value, '"intact"');
  assert.deepEqual(await client.until("exited", "continue"), { exitCode: 1 });
});

session("pauses a running program", async (client) => {
  await client.launchRequest({ program: "mod.dat", args: ["spin", "--budget", "1000000000000"] });
  await client.configurationDoneRequest();
  assert.equal((await client.ask("threads")).threads.length, 1);
  const [reason, frame] = await client.go("pause");
  assert.equal(reason, "pause");
  assert.match(frame, /^spin:/);
});

session("shows a listing where there are no line numbers, and stops in it", async (client) => {
  fs.copyFileSync("mod.dat", "bare.dat");
  await client.launchRequest({ program: "bare.dat", stopOnEntry: true });
  assert.deepEqual(await client.go("configurationDone"), ["entry", "main:2"]);
  const [{ source }] = (await client.ask("stackTrace", { threadId })).stackFrames;
  const { content } = await client.ask("source", { source, sourceReference: source.sourceReference });
  const line = content.split("\n").findIndex((text) => text.includes("factorial")) + 1;
  await client.ask("setBreakpoints", { source, breakpoints: [{ line }] });
  assert.deepEqual(await client.go("continue"), ["breakpoint", `main:${line}`]);
});

session("refuses a bad launch and takes a good one after it", async (client) => {
  await assert.rejects(client.launchRequest({ program: "absent.dat" }), /absent\.dat/);
  await assert.rejects(client.launchRequest({ program: "mod.dat", args: ["--absent"] }), /--absent/);
  await client.launchRequest({ args: ["--bots", "0", "--seconds", "0.1"], noDebug: true });
  await client.ask("setFunctionBreakpoints", { breakpoints: [{ name: "StartFrame" }] });
  assert.deepEqual(await client.until("exited", "configurationDone"), { exitCode: 0 });
});
