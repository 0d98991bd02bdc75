//! The client's breakpoints. It replaces one whole group at a time, even before there is a program.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};

use super::documents::{Documents, Source};
use super::wire::Request;
use crate::debug::Debugger;
use crate::debug::breakpoints::{Location, Point};

#[derive(Clone, PartialEq)]
enum Group {
    File(PathBuf),
    /// A listing, by its source reference.
    Listing(usize),
    Functions,
    Data,
}

#[derive(Clone)]
enum Wish {
    Break(Location),
    Watch(String),
}

#[derive(Default)]
pub struct Requested {
    /// By number, from 1. Those that were replaced are `None`.
    all: Vec<Option<(Group, Wish)>>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Arguments {
    source: Option<Source>,
    breakpoints: Vec<Item>,
}

/// A breakpoint of any of the three kinds.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Item {
    line: u32,
    name: String,
    data_id: String,
    condition: Option<String>,
}

impl Requested {
    /// Answers `setBreakpoints`, `setFunctionBreakpoints` or `setDataBreakpoints`.
    pub fn replace(
        &mut self,
        request: &Request,
        documents: &Documents,
        debugger: Option<&Debugger>,
    ) -> Result<Value> {
        let Arguments { source, breakpoints } = request.arguments()?;
        let group = match (request.command.as_str(), source.unwrap_or_default()) {
            ("setFunctionBreakpoints", _) => Group::Functions,
            ("setDataBreakpoints", _) => Group::Data,
            (_, Source { source_reference: reference @ 1.., .. }) => Group::Listing(reference),
            (_, Source { path, .. }) => Group::File(path.context("the source has no path")?),
        };
        let wish = |Item { line, name, data_id, condition }| {
            let condition = condition.filter(|text| !text.trim().is_empty());
            let location = match &group {
                Group::File(path) => {
                    let point = Point::Line(path.clone(), documents.own_line(line));
                    Location { progs: None, point, condition: None }
                }
                Group::Listing(reference) => documents.location(*reference, line)?,
                Group::Functions => Location::parse(&name),
                Group::Data if condition.is_some() => bail!("a data breakpoint takes no condition"),
                Group::Data => return Ok(Wish::Watch(data_id)),
            };
            Ok(Wish::Break(Location { condition, ..location }))
        };
        let wishes = breakpoints.into_iter().map(wish).collect::<Result<Vec<_>>>()?;

        for old in &mut self.all {
            old.take_if(|(own, _)| *own == group);
        }
        let first = self.all.len() as u32 + 1;
        self.all.extend(wishes.into_iter().map(|wish| Some((group.clone(), wish))));
        if let Some(debugger) = debugger {
            self.install(debugger);
        }
        let reports =
            (first..=self.all.len() as u32).map(|number| self.report(number, documents, debugger));
        Ok(json!({"breakpoints": reports.collect::<Vec<_>>()}))
    }

    /// Makes the debugger's points the client's, and gives the numbers of those that are new to it.
    pub fn install(&self, debugger: &Debugger) -> Vec<u32> {
        let (mut points, game) = (debugger.points.borrow_mut(), debugger.game());
        points.remove(|number| self.get(number).is_none());
        let known = points.numbers();
        let mut added = Vec::new();
        for number in (1..=self.all.len() as u32).filter(|number| !known.contains(number)) {
            match self.get(number).map(|(_, wish)| wish.clone()) {
                Some(Wish::Break(location)) => {
                    points.add_breakpoint(number, location, game.vm(), &debugger.target.sources)
                }
                Some(Wish::Watch(path)) => points.add_watchpoint(number, path, game.vm()),
                None => continue,
            }
            added.push(number);
        }
        added
    }

    fn get(&self, number: u32) -> Option<&(Group, Wish)> {
        self.all.get(number as usize - 1)?.as_ref()
    }

    /// What the protocol calls a stop at a breakpoint.
    pub fn kind_of(&self, number: u32) -> &'static str {
        match self.get(number) {
            Some((Group::Functions, _)) => "function breakpoint",
            _ => "breakpoint",
        }
    }

    /// The protocol's `Breakpoint`.
    pub fn report(&self, number: u32, documents: &Documents, debugger: Option<&Debugger>) -> Value {
        let points = debugger.map(|debugger| debugger.points.borrow());
        let state = points
            .as_ref()
            .map_or(Err("no program has been launched"), |points| points.state(number));
        let mut report = json!({"id": number, "verified": state.is_ok()});
        match (state, self.get(number)) {
            (Err(why), _) => report["message"] = why.into(),
            (Ok([spot, ..]), Some((Group::File(path), _))) => {
                report["source"] = json!({"path": path.to_string_lossy()});
                report["line"] = documents.client_line(spot.line.unwrap_or(1)).into();
            }
            (Ok([spot, ..]), _) => report["message"] = spot.description.clone().into(),
            (Ok([]), _) => {}
        }
        report
    }
}
