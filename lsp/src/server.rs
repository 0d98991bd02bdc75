//! The protocol: the handshake, keeping up with the editor's text, and handing out requests.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context as _, Result, anyhow, ensure};
use crossbeam_channel::select_biased;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams,
    LspNotificationMethod as Event, MessageType, ShowMessageParams, TextDocumentContentChangeEvent,
    Uri,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, from_value, json};

use crate::Host;
use crate::background::{Background, Built};
use crate::diagnostics::Published;
use crate::paths::{self, HeaderCopies};
use crate::requests::{self, Client, Context, Needs};
use crate::settings::{Choices, Settings};
use crate::sources::{Document, Documents};
use crate::text::Text;
use crate::workspace::{Inputs, Workspace};

/// Serves one editor until it says goodbye. Its settings come before `choices`.
pub fn serve(connection: Connection, host: Arc<dyn Host>, choices: Choices) -> Result<()> {
    let (id, hello) = connection.initialize_start()?;
    let name = json!({ "name": "multiprogs", "version": env!("CARGO_PKG_VERSION") });
    let answer = json!({ "capabilities": requests::capabilities(), "serverInfo": name });
    connection.sender.send(Response::new_ok(id, answer).into())?;

    let settings = Arc::new(Settings::new(host, &Choices::default(), folders(&hello))?);
    let inputs = Inputs { documents: Documents::new(), settings, revision: 0, layout: 0 };
    let mut server = Server {
        connection,
        client: Client::new(&hello["capabilities"]),
        workspace: Arc::new(Workspace::empty(inputs.clone())),
        inputs,
        choices: choices.clone(),
        command_line: choices,
        background: Background::start(),
        is_building: false,
        published: Published::default(),
        headers: HeaderCopies::default(),
    };
    let configured = server.configure(&hello["initializationOptions"]);
    server.report(configured);
    server.run()
}

fn folders(hello: &Value) -> Vec<PathBuf> {
    let listed = hello["workspaceFolders"].as_array().map(|all| all.iter().map(|it| &it["uri"]));
    let uris = listed.map_or_else(|| vec![&hello["rootUri"]], Iterator::collect);
    uris.into_iter().filter_map(|uri| paths::file_path(&Uri::deserialize(uri).ok()?)).collect()
}

struct Server {
    connection: Connection,
    client: Client,
    command_line: Choices,
    choices: Choices,
    inputs: Inputs,
    /// The last build, which may be of older inputs.
    workspace: Arc<Workspace>,
    background: Background,
    is_building: bool,
    published: Published,
    headers: HeaderCopies,
}

impl Server {
    fn run(&mut self) -> Result<()> {
        let mut is_shut_down = false;
        loop {
            // A run of changes gets one build.
            if self.connection.receiver.is_empty() {
                self.start_build();
            }
            let message = select_biased! {
                recv(self.background.results) -> built => {
                    self.finish_build(built?);
                    continue;
                }
                recv(self.connection.receiver) -> message => message,
            };
            match message {
                Ok(Message::Request(request)) if is_shut_down => {
                    let (code, why) = (ErrorCode::InvalidRequest, "the server is shut down");
                    self.send(Response::new_err(request.id, code as i32, why.into()));
                }
                Ok(Message::Request(request)) if request.method == "shutdown" => {
                    is_shut_down = true;
                    self.send(Response::new_ok(request.id, ()));
                }
                Ok(Message::Request(request)) => self.answer(request),
                Ok(Message::Notification(event)) if event.method != "exit" => {
                    let outcome = self.obey(event);
                    self.report(outcome);
                }
                Ok(Message::Response(_)) => {}
                Ok(Message::Notification(_)) | Err(_) => {
                    ensure!(is_shut_down, "the editor left without a shutdown request");
                    return Ok(());
                }
            }
        }
    }

    /// If the editor has gone, the next read will tell.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }

    fn notify(&self, event: Event, params: impl Serialize) {
        self.send(Notification::new(event.to_string(), params));
    }

    fn report(&self, outcome: Result<()>) {
        if let Err(error) = outcome {
            let message = format!("multiprogs: {error:#}");
            let params = ShowMessageParams { kind: MessageType::Error, message };
            self.notify(Event::WindowShowMessage, params);
        }
    }

    fn obey(&mut self, Notification { method, params }: Notification) -> Result<()> {
        match Event::from(method.as_str()) {
            Event::Initialized if self.client.watches_files => self.ask_to_watch_files(),
            Event::TextDocumentDidOpen => self.open(from_value(params)?),
            Event::TextDocumentDidChange => self.change(from_value(params)?),
            Event::TextDocumentDidClose => self.close(from_value(params)?),
            Event::TextDocumentDidSave | Event::WorkspaceDidChangeWatchedFiles => {
                self.look_afresh()
            }
            Event::WorkspaceDidChangeConfiguration => {
                if let Some(settings) = params.pointer("/settings/multiprogs") {
                    self.configure(settings)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn configure(&mut self, settings: &Value) -> Result<()> {
        // Lua has one empty table for both kinds, so this may be an empty array.
        if settings.is_object() {
            let choices = Choices::deserialize(settings).context("the settings")?;
            self.choices = choices.or(&self.command_line);
        }
        let Settings { host, folders, .. } = &*self.inputs.settings;
        self.inputs.settings =
            Arc::new(Settings::new(host.clone(), &self.choices, folders.clone())?);
        self.look_afresh();
        Ok(())
    }

    fn ask_to_watch_files(&self) {
        let watchers = json!([{ "globPattern": "**/*.{qc,qh,h,src,dat,QC,QH,H,SRC,DAT}" }]);
        let method = Event::WorkspaceDidChangeWatchedFiles.as_str();
        let files =
            json!({ "id": "files", "method": method, "registerOptions": { "watchers": watchers } });
        let params = json!({ "registrations": [files] });
        self.send(Request::new(0.into(), "client/registerCapability".into(), params));
    }

    /// Makes the next build see what has changed on the disk.
    fn look_afresh(&mut self) {
        self.inputs.revision += 1;
        self.inputs.layout += 1;
    }

    fn open(
        &mut self,
        DidOpenTextDocumentParams { text_document: item }: DidOpenTextDocumentParams,
    ) {
        let Some(path) = paths::file_path(&item.uri) else { return };
        let (identity, text) = (self.headers.identity(&path), Text::from_editor(item.text.into()));
        let document =
            Document { uri: item.uri, path, version: item.version, text: Arc::new(text) };
        self.inputs.documents.insert(identity, document);
        self.look_afresh();
    }

    fn change(&mut self, params: DidChangeTextDocumentParams) {
        use TextDocumentContentChangeEvent::*;
        let uri = &params.text_document.text_document_identifier.uri;
        let mut documents = self.inputs.documents.values_mut();
        let Some(document) = documents.find(|open| open.uri == *uri) else { return };
        for change in params.content_changes {
            document.text = Arc::new(match change {
                TextDocumentContentChangePartial(part) => {
                    document.text.edited(part.range, &part.text)
                }
                TextDocumentContentChangeWholeDocument(whole) => {
                    Text::from_editor(whole.text.into())
                }
            });
        }
        document.version = params.text_document.version;
        self.inputs.revision += 1;
    }

    fn close(&mut self, params: DidCloseTextDocumentParams) {
        self.inputs.documents.retain(|_, open| open.uri != params.text_document.uri);
        self.look_afresh();
    }

    fn is_current(&self) -> bool {
        self.workspace.inputs.revision == self.inputs.revision
    }

    fn start_build(&mut self) {
        if !self.is_building && !self.is_current() {
            self.is_building = true;
            self.background.build(self.workspace.clone(), self.inputs.clone());
        }
    }

    /// After a panic, the next change gets a new try.
    fn finish_build(&mut self, built: Built) {
        self.is_building = false;
        let workspace = built.unwrap_or_else(|inputs| {
            self.report(Err(anyhow!(
                "the compiler failed on this text; the server's log says how"
            )));
            Workspace::empty(Inputs { layout: 0, ..inputs })
        });
        let earlier = std::mem::replace(&mut self.workspace, Arc::new(workspace));
        if self.is_current() {
            for params in self.published.update(&self.workspace) {
                self.notify(Event::TextDocumentPublishDiagnostics, params);
            }
        }
        self.background.free(earlier);
    }

    fn context(&self) -> Context<'_> {
        let (workspace, documents) = (&self.workspace, &self.inputs.documents);
        Context { workspace, documents, headers: &self.headers, client: &self.client }
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        let Some((needs, handler)) = requests::handler(&method) else {
            let (code, why) = (ErrorCode::MethodNotFound, format!("there is no method {method}"));
            return self.send(Response::new_err(id, code as i32, why));
        };
        if needs == Needs::Disk {
            self.look_afresh();
        }
        let can_go_ahead = needs == Needs::Names && self.context().is_only_typing(&params);
        while !can_go_ahead && !self.is_current() {
            self.start_build();
            let Ok(built) = self.background.results.recv() else { break };
            self.finish_build(built);
        }
        let (code, why) = match catch_unwind(AssertUnwindSafe(|| handler(&self.context(), params)))
        {
            Ok(Ok(result)) => return self.send(Response { id, response_result: Ok(result) }),
            Ok(Err(error)) if error.is::<serde_json::Error>() => (ErrorCode::InvalidParams, error),
            Ok(Err(error)) => (ErrorCode::RequestFailed, error),
            Err(_) => (ErrorCode::InternalError, anyhow!("{method} failed; the log says how")),
        };
        self.send(Response::new_err(id, code as i32, format!("{why:#}")));
    }
}
