// Starts `multiprogs lsp` for QuakeC files, and `multiprogs debug --dap` for launches.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

const settings = () => vscode.workspace.getConfiguration("multiprogs");

async function startServer() {
  await client?.dispose().catch(() => {});
  const command = settings().get("command");
  client = new LanguageClient("multiprogs", "multiprogs", { command, args: ["lsp"] }, {
    documentSelector: [{ scheme: "file", language: "quakec" }],
    initializationOptions: () => ({ mod: settings().get("mod"), flags: settings().get("flags") }),
    synchronize: { configurationSection: "multiprogs" },
  });
  await client.start().catch(() => {
    vscode.window.showErrorMessage(
      `Cannot run "${command}". Install multiprogs, or put its path in the setting multiprogs.command.`,
    );
  });
}

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory("multiprogs", {
      createDebugAdapterDescriptor: (session) =>
        new vscode.DebugAdapterExecutable(settings().get("command"), ["debug", "--dap"], {
          cwd: session.workspaceFolder?.uri.fsPath,
        }),
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("multiprogs.command")) startServer();
    }),
  );
  return startServer();
};

exports.deactivate = () => client?.dispose();
