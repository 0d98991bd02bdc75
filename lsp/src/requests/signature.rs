//! Shows the parameters of the call that is being written.

use lsp_types::{
    ActiveParameter, Documentation, ParameterInformation, ParameterInformationLabel as Label,
    SignatureHelp, SignatureInformation, TextDocumentPositionParams,
};

use super::Context;
use crate::text::columns;
use crate::{comments, lookup};

pub fn help(context: &Context, at: TextDocumentPositionParams) -> Option<SignatureHelp> {
    let cursor = context.cursor(&at)?;
    let ((text, tokens), scope) = (cursor.typed()?, cursor.scope());
    let (call, definition, ranges) = lookup::open_calls(&text, &tokens).find_map(|call| {
        let definition =
            &cursor.project.index.definitions[scope.meaning(&text, &tokens[..=call.callee])?];
        Some((call, definition, definition.parameters.as_ref()?))
    })?;
    let label = &definition.detail;
    let parameters = ranges.iter().map(|range| {
        let [start, end] = [range.start, range.end].map(|at| columns(&label.as_bytes()[..at]));
        let label = match context.client.takes_label_offsets {
            true => Label::Tuple((start, end)),
            false => Label::String(label[range.clone()].to_owned()),
        };
        ParameterInformation { label, documentation: None }
    });
    let is_variadic = ranges.last().is_some_and(|last| label[last.clone()] == *"...");
    let active = if is_variadic { call.argument.min(ranges.len() - 1) } else { call.argument };
    // A hook needs the parameters of the function that it replaces.
    let hooked =
        (call.callee..tokens.len()).find_map(|at| cursor.mod_function(&text, &tokens[..=at]));
    let documentation = hooked.map(|function| function.declaration.clone());
    let documentation =
        documentation.or_else(|| comments::at_definition(cursor.project, definition));
    let signature = SignatureInformation {
        label: label.clone(),
        documentation: documentation.map(Documentation::String),
        parameters: Some(parameters.collect()),
        active_parameter: None,
    };
    let active_parameter = Some(ActiveParameter::Int(active as u32));
    Some(SignatureHelp { signatures: vec![signature], active_signature: Some(0), active_parameter })
}
