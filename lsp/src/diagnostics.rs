//! Tells the editor of the diagnostics that have changed.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use lsp_types::{Code, Diagnostic, DiagnosticSeverity, Message, PublishDiagnosticsParams, Uri};
use multiprogs_compiler::Severity;

use crate::project::Finding;
use crate::text::Text;
use crate::workspace::Workspace;

/// What the editor was last told of each file.
#[derive(Default)]
pub struct Published(BTreeMap<Uri, PublishDiagnosticsParams>);

impl Published {
    /// The messages that bring the editor up to date, with those for open files first.
    pub fn update(&mut self, workspace: &Workspace) -> Vec<PublishDiagnosticsParams> {
        let mut before = std::mem::replace(&mut self.0, current(workspace));
        let is_new =
            |now: &&PublishDiagnosticsParams| before.remove(&now.uri).as_ref() != Some(now);
        let mut changes: Vec<_> = self.0.values().filter(is_new).cloned().collect();
        changes.extend(before.into_keys().map(|uri| none_for(uri, None)));
        changes.sort_by_key(|change| change.version.is_none());
        changes
    }
}

fn none_for(uri: Uri, version: Option<i32>) -> PublishDiagnosticsParams {
    PublishDiagnosticsParams { uri, version, diagnostics: Vec::new() }
}

/// A file that several projects read gets the diagnostics of one: its owner, if it is open.
fn current(workspace: &Workspace) -> BTreeMap<Uri, PublishDiagnosticsParams> {
    let documents = &workspace.inputs.documents;
    let open = documents.iter().map(|(id, it)| (id, none_for(it.uri.clone(), Some(it.version))));
    let mut all: HashMap<_, _> = open.collect();
    let mut speakers: HashMap<_, _> = workspace.owners.iter().collect();
    for project in workspace.projects() {
        for finding in &project.findings {
            let Some(file) = project.files.get(finding.file) else { continue };
            let is_speaker =
                Arc::ptr_eq(speakers.entry(&file.identity).or_insert(project), project);
            if is_speaker
                && let Ok(uri) = Uri::from_file_path(&project.index.files[finding.file].path)
            {
                let message = all.entry(&file.identity).or_insert(none_for(uri, None));
                message.diagnostics.push(diagnostic(finding, &file.text));
            }
        }
    }
    all.into_values().map(|message| (message.uri.clone(), message)).collect()
}

fn diagnostic(finding: &Finding, text: &Text) -> Diagnostic {
    let severity = match finding.severity {
        Severity::Error => DiagnosticSeverity::Error,
        Severity::Warning => DiagnosticSeverity::Warning,
    };
    Diagnostic {
        range: text.range(&finding.range),
        severity: Some(severity),
        code: Some(Code::String(finding.code.into())),
        source: Some("multiprogs".into()),
        message: Message::String(finding.message.clone()),
        ..Diagnostic::default()
    }
}
