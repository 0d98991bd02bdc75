//! A small client that talks to a server through pipes, in a folder of its own.

use std::collections::HashMap;
use std::fs;
use std::io::{self, BufReader, PipeReader, PipeWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use anyhow::{Result, ensure};
use lsp_server::Message;
use lsp_types::Uri;
use multiprogs_compiler::{Memory, Options, Severity};
use multiprogs_dat::Progs;
use multiprogs_lsp::{Choices, Host, connect, serve};
use serde_json::{Value, json};
use tempfile::TempDir;

const HEADERS: &[(&str, &[u8])] = &[(
    "lib/hooks.qh",
    b"// Replaces a function.\n__variant(string name, __variant hook) hookfunction = #0;",
)];

/// It knows `-D` alone, and its `check` complains with the lines of the file `complaints`.
struct SmallHost;

impl Host for SmallHost {
    fn options(&self, flags: &str) -> Result<Options<'static>> {
        ensure!(flags.is_empty() || flags.starts_with("-D"), "no such flag");
        let defines = flags.strip_prefix("-D").map(String::from).into_iter().collect();
        Ok(Options { defines, headers: Memory(HEADERS), ..Options::default() })
    }

    fn read_mod(&self, path: &Path) -> Result<Progs> {
        Ok(Progs::read("mod", &fs::read(path)?)?)
    }

    fn check(&self, mod_path: &Path, _: &Progs) -> Result<Vec<(Severity, String)>> {
        let complaints =
            fs::read_to_string(mod_path.with_file_name("complaints")).unwrap_or_default();
        Ok(complaints.lines().map(|line| (Severity::Error, line.to_owned())).collect())
    }
}

pub struct Editor {
    folder: TempDir,
    input: PipeWriter,
    output: BufReader<PipeReader>,
    server: JoinHandle<Result<()>>,
    /// The text of each open file, by URI.
    texts: HashMap<String, String>,
    /// Numbers both requests and versions.
    counter: i32,
    /// The place of the last `|` in an opened or changed text, as the parameters of a request.
    pub cursor: Value,
    published: HashMap<String, Value>,
    pub shown: Vec<String>,
}

impl Editor {
    pub fn with_files(files: &[(&str, &str)]) -> Editor {
        let ((server_input, input), (output, server_output)) =
            (io::pipe().unwrap(), io::pipe().unwrap());
        let (connection, _) = connect(server_input, server_output);
        let mut editor = Editor {
            folder: TempDir::with_prefix("a möd [#1] 100% ").unwrap(),
            input,
            output: BufReader::new(output),
            server: thread::spawn(|| serve(connection, Arc::new(SmallHost), Choices::default())),
            texts: HashMap::new(),
            counter: 0,
            cursor: Value::Null,
            published: HashMap::new(),
            shown: Vec::new(),
        };
        files.iter().for_each(|(name, text)| editor.write(name, text));
        let capabilities =
            json!({ "textDocument": { "hover": { "contentFormat": ["markdown"] } } });
        let hello = json!({ "rootUri": editor.uri(""), "capabilities": capabilities });
        editor.request("initialize", hello).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    /// With one unsaved file, `a.qc`.
    pub fn showing(text: &str) -> Editor {
        let mut editor = Editor::with_files(&[]);
        editor.show("a.qc", text);
        editor
    }

    /// The workspace lies deep enough that no search leaves the test's folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("1/2/3").join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        Uri::from_file_path(self.path(name)).unwrap().into()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).with_file_name("")).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn send_bytes(&mut self, body: &[u8]) {
        write!(self.input, "Content-Length: {}\r\n\r\n", body.len()).unwrap();
        self.input.write_all(body).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_bytes(json!({ "method": method, "params": params }).to_string().as_bytes());
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.counter += 1;
        let request = json!({ "id": self.counter, "method": method, "params": params });
        self.send_bytes(request.to_string().as_bytes());
        loop {
            match Message::read(&mut self.output).unwrap().unwrap() {
                Message::Response(response) => {
                    return response.response_result.map_err(|it| it.message);
                }
                Message::Notification(note) if note.method == "window/showMessage" => {
                    self.shown.push(text(&note.params["message"]));
                }
                Message::Notification(note) => {
                    self.published
                        .insert(text(&note.params["uri"]), note.params["diagnostics"].clone());
                }
                Message::Request(request) => panic!("{request:?}"),
            }
        }
    }

    /// Opens a file with a text, or replaces its text. A `|` there is the cursor.
    pub fn show(&mut self, name: &str, marked: &str) {
        let (uri, text) = (self.uri(name), marked.replacen('|', "", 1));
        let before = marked.split('|').next().unwrap();
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        self.cursor = json!({ "textDocument": { "uri": uri }, "position": position });
        self.counter += 1;
        let document =
            json!({ "uri": uri, "languageId": "quakec", "version": self.counter, "text": text });
        let params = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        let was_open = self.texts.insert(uri, text).is_some();
        self.notify(
            if was_open { "textDocument/didChange" } else { "textDocument/didOpen" },
            params,
        );
    }

    pub fn close(&mut self, name: &str) {
        self.texts.remove(&self.uri(name));
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    pub fn configure(&mut self, settings: Value) {
        self.notify(
            "workspace/didChangeConfiguration",
            json!({ "settings": { "multiprogs": settings } }),
        );
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str) -> Value {
        let mut params = self.cursor.clone();
        if method == "references" {
            params["context"] = json!({ "includeDeclaration": true });
        }
        self.request(&format!("textDocument/{method}"), params).unwrap()
    }

    /// The answer's locations, each as `file:line:column`, counted from 1.
    pub fn places(&mut self, method: &str) -> Vec<String> {
        let place = |it: &Value| {
            let [line, column] =
                ["line", "character"].map(|key| number(&it["range"]["start"][key]) + 1);
            format!("{}:{line}:{column}", text(&it["uri"]).rsplit('/').next().unwrap())
        };
        list(&self.ask(method)).iter().map(place).collect()
    }

    pub fn completions(&mut self) -> Vec<String> {
        list(&self.ask("completion")["items"]).iter().map(|item| text(&item["label"])).collect()
    }

    /// Waits until the server has built what it has been told, as most requests make it do.
    pub fn settle(&mut self) {
        self.request("workspace/symbol", json!({ "query": "?" })).unwrap();
    }

    /// A file's diagnostics, each as its code and the text that it marks.
    pub fn diagnostics(&mut self, name: &str) -> Vec<String> {
        self.settle();
        let (uri, source) = (self.uri(name), self.text(&self.uri(name)));
        let show =
            |it: &Value| format!("{} {}", text(&it["code"]), &source[bytes(&source, &it["range"])]);
        self.published.get(&uri).map_or(&[][..], list).iter().map(show).collect()
    }

    /// A file as an editor would show it.
    pub fn text(&self, uri: &str) -> String {
        let saved = || fs::read(uri.parse::<Uri>().unwrap().to_file_path().unwrap()).unwrap();
        self.texts.get(uri).cloned().unwrap_or_else(|| String::from_utf8_lossy(&saved()).into())
    }

    /// The new text of each file that a rename changes, in the order of their names.
    pub fn rename(&mut self, name: &str) -> Result<Vec<String>, String> {
        let mut params = self.cursor.clone();
        params["newName"] = name.into();
        let edit = self.request("textDocument/rename", params)?;
        let mut changes: Vec<_> = edit["changes"].as_object().unwrap().iter().collect();
        changes.sort_by_key(|(uri, _)| *uri);
        let apply = |mut source: String, edit: &Value| {
            source.replace_range(bytes(&source, &edit["range"]), &text(&edit["newText"]));
            source
        };
        Ok(changes
            .iter()
            .map(|(uri, edits)| list(edits).iter().rev().fold(self.text(uri), apply))
            .collect())
    }

    pub fn exit(mut self) -> Result<()> {
        self.notify("exit", Value::Null);
        self.server.join().unwrap()
    }
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn bytes(source: &str, range: &Value) -> std::ops::Range<usize> {
    let offset = |position: &Value| {
        let start: usize =
            source.split_inclusive('\n').take(number(&position["line"])).map(str::len).sum();
        let units: Vec<_> =
            source[start..].encode_utf16().take(number(&position["character"])).collect();
        start + String::from_utf16(&units).unwrap().len()
    };
    offset(&range["start"])..offset(&range["end"])
}
