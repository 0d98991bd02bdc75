//! The debugger over the Debug Adapter Protocol: the course of a session.
//!
//! A client may send `launch` before or after its breakpoints. The program starts when both that
//! and `configurationDone` have come.

mod documents;
mod inspection;
mod points;
mod wire;

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use clap::{Args, FromArgMatches};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Debugger, Frontend, Grain, Reason, Resume, Target, TargetArgs};
use crate::palette::printable;
use crate::program::Said;
use documents::Documents;
use inspection::Inspection;
use points::Requested;
use wire::{Request, Wire};

/// QuakeC has no others.
const THREAD: i64 = 1;

struct Adapter {
    wire: Wire,
    /// It is answered once the program has loaded, or has failed to.
    launch: RefCell<Option<Request>>,
    stops_on_entry: Cell<bool>,
    /// Whether the client asked only to run the program.
    never_stops: Cell<bool>,
    is_configured: Cell<bool>,
    /// Whether the step under way is the one to the first statement.
    is_entering: Cell<bool>,
    documents: RefCell<Documents>,
    requested: RefCell<Requested>,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Launch {
    program: Option<String>,
    args: Vec<String>,
    cwd: Option<PathBuf>,
    stop_on_entry: bool,
    no_debug: bool,
}

/// Serves one client. `given` is what to debug if its launch request names nothing.
pub fn serve(given: TargetArgs) -> Result<ExitCode> {
    let interrupt = Arc::default();
    let adapter = Rc::new(Adapter {
        wire: Wire::open(Arc::clone(&interrupt)),
        launch: RefCell::default(),
        stops_on_entry: Cell::default(),
        never_stops: Cell::default(),
        is_configured: Cell::default(),
        is_entering: Cell::default(),
        documents: RefCell::default(),
        requested: RefCell::default(),
    });
    while let Some(request) = adapter.wire.wait()? {
        if request.command != "launch" {
            match adapter.answer(&request, None)? {
                Some(Resume::Quit) => break,
                _ => continue,
            }
        }
        let target = adapter.target(&request, &given);
        adapter.launch.replace(Some(request));
        let outcome = target
            .and_then(|target| Debugger::new(target, adapter.clone(), interrupt.clone()).run());
        match adapter.launch.take() {
            Some(unanswered) => adapter.wire.respond(&unanswered, outcome.map(|_| Value::Null))?,
            // The program's own status has gone to the client.
            None => return outcome.map(|_| ExitCode::SUCCESS),
        }
    }
    Ok(ExitCode::SUCCESS)
}

impl Adapter {
    fn target(&self, request: &Request, given: &TargetArgs) -> Result<Target> {
        let Launch { program, args, cwd, stop_on_entry, no_debug } = request.arguments()?;
        self.stops_on_entry.set(stop_on_entry);
        self.never_stops.set(no_debug);
        if let Some(cwd) = cwd {
            std::env::set_current_dir(&cwd).with_context(|| cwd.display().to_string())?;
        }
        let parser = TargetArgs::augment_args(clap::Command::new("debug").no_binary_name(true));
        let args = match program.is_none() && args.is_empty() {
            true => Ok(given.clone()),
            false => parser
                .try_get_matches_from(program.into_iter().chain(args))
                .and_then(|matches| TargetArgs::from_arg_matches(&matches)),
        };
        args.and_then(TargetArgs::open).map_err(|misuse| {
            anyhow!(
                "{}",
                misuse.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ")
            )
        })
    }

    /// Responds to a request, and says how to go on if that is what it was about.
    fn answer(&self, request: &Request, stop: Option<&mut Inspection>) -> Result<Option<Resume>> {
        let mut resume = None;
        self.wire.respond(request, self.body(request, stop, &mut resume))?;
        if request.command == "initialize" {
            self.wire.event("initialized", Value::Null)?;
        }
        Ok(resume)
    }

    fn body(
        &self,
        request: &Request,
        stop: Option<&mut Inspection>,
        resume: &mut Option<Resume>,
    ) -> Result<Value> {
        let debugger = stop.as_ref().map(|stop| stop.debugger);
        let command = request.command.as_str();
        Ok(match command {
            "initialize" => self.initialize(request)?,
            "configurationDone" => {
                self.is_configured.set(true);
                Value::Null
            }
            "threads" => json!({"threads": [{"id": THREAD, "name": "QuakeC"}]}),
            "setExceptionBreakpoints" | "pause" => Value::Null,
            "setBreakpoints" | "setFunctionBreakpoints" | "setDataBreakpoints" => {
                self.requested.borrow_mut().replace(request, &self.documents.borrow(), debugger)?
            }
            "disconnect" => {
                *resume = Some(Resume::Quit);
                Value::Null
            }
            "continue" | "next" | "stepIn" | "stepOut" => {
                if stop.is_none_or(|stop| matches!(stop.reason, Reason::End(_))) {
                    bail!("the program is not running");
                }
                *resume = Some(movement(request)?);
                if command == "continue" {
                    json!({"allThreadsContinued": true})
                } else {
                    Value::Null
                }
            }
            _ => stop
                .context("no program has been launched")?
                .answer(request, &mut self.documents.borrow_mut())?,
        })
    }

    fn initialize(&self, request: &Request) -> Result<Value> {
        self.documents.replace(Documents::new(request.arguments()?));
        Ok(json!({
            "supportsConfigurationDoneRequest": true,
            "supportsFunctionBreakpoints": true,
            "supportsConditionalBreakpoints": true,
            "supportsSetVariable": true,
            "supportsSetExpression": true,
            "supportsDataBreakpoints": true,
            "supportsEvaluateForHovers": true,
            "supportsExceptionInfoRequest": true,
            "supportsSteppingGranularity": true,
        }))
    }

    /// Answers requests until one says how to go on, or until `is_over` says so without one.
    fn converse(
        &self,
        debugger: &Debugger,
        reason: &Reason,
        is_over: impl Fn() -> Option<Resume>,
    ) -> Result<Resume> {
        let mut stop = Inspection::new(debugger, reason);
        loop {
            if let Some(resume) = is_over() {
                return Ok(resume);
            }
            let Some(request) = self.wire.wait()? else { return Ok(Resume::Quit) };
            if let Some(resume) = self.answer(&request, Some(&mut stop))? {
                return Ok(resume);
            }
        }
    }

    fn start(&self, debugger: &Debugger) -> Result<Resume> {
        if let Some(launch) = self.launch.take() {
            self.wire.respond(&launch, Ok(Value::Null))?;
        }
        let early = self.requested.borrow().install(debugger);
        early.into_iter().try_for_each(|number| self.placed(debugger, number))?;
        self.is_entering.set(self.stops_on_entry.get());
        let first =
            if self.stops_on_entry.get() { Resume::Step(Grain::Line) } else { Resume::Continue };
        self.converse(debugger, &Reason::Start, || self.is_configured.get().then_some(first))
    }

    /// Answers what has come in while the program ran. `None` if it is to pause.
    fn catch_up(&self, debugger: &Debugger) -> Result<Option<Resume>> {
        let mut stop = Inspection::new(debugger, &Reason::Interrupt);
        while let Some(request) = self.wire.poll() {
            let Some(request) = request? else { return Ok(Some(Resume::Quit)) };
            let resume = self.answer(&request, Some(&mut stop))?;
            if resume.is_some() || request.command == "pause" {
                return Ok(resume);
            }
        }
        Ok(Some(Resume::AsBefore))
    }

    fn end(&self, debugger: &Debugger, error: Option<&str>) -> Result<()> {
        error.into_iter().try_for_each(|error| self.show(Said::Error(error)))?;
        self.wire.event("exited", json!({"exitCode": u8::from(debugger.has_failed())}))?;
        self.wire.event("terminated", Value::Null)
    }

    fn announce(&self, debugger: &Debugger, reason: &Reason) -> Result<()> {
        let game = debugger.game();
        let (kind, hit, text) = match reason {
            Reason::Breakpoint(number) => {
                (self.requested.borrow().kind_of(*number), vec![*number], None)
            }
            Reason::Writes(writes) => {
                let lines: Vec<_> =
                    writes.iter().map(|(change, by)| change.describe(&game, by)).collect();
                (
                    "data breakpoint",
                    writes.iter().map(|(change, _)| change.number).collect(),
                    Some(lines.join("\n")),
                )
            }
            Reason::Fault(fault) => {
                ("exception", vec![], Some(printable(fault.cause().to_string())))
            }
            Reason::Interrupt => ("pause", vec![], None),
            Reason::Returned(Some(result)) => {
                ("step", vec![], Some(format!("{} returned {}", result.name, result.show(&game))))
            }
            _ if self.is_entering.get() => ("entry", vec![], None),
            _ => ("step", vec![], None),
        };
        self.is_entering.set(false);
        let mut body = json!({"reason": kind, "threadId": THREAD, "allThreadsStopped": true, "hitBreakpointIds": hit});
        if let Some(text) = text {
            self.wire
                .event("output", json!({"category": "console", "output": format!("{text}\n")}))?;
            body["text"] = text.into();
        }
        self.wire.event("stopped", body)
    }
}

fn movement(request: &Request) -> Result<Resume> {
    let by_statement = request.arguments::<Value>()?["granularity"] == "instruction";
    let grain = if by_statement { Grain::Statement } else { Grain::Line };
    Ok(match request.command.as_str() {
        "next" => Resume::Next(grain),
        "stepIn" => Resume::Step(grain),
        "stepOut" => Resume::Finish(0),
        _ => Resume::Continue,
    })
}

impl Frontend for Adapter {
    fn show(&self, said: Said) -> Result<()> {
        let category = if matches!(said, Said::Text(_)) { "stdout" } else { "stderr" };
        self.wire.event("output", json!({"category": category, "output": said.to_string()}))
    }

    fn stop(&self, debugger: &Debugger, reason: &Reason) -> Result<Resume> {
        match reason {
            Reason::Start => return self.start(debugger),
            Reason::End(error) => self.end(debugger, error.as_deref())?,
            Reason::Interrupt if let Some(resume) = self.catch_up(debugger)? => return Ok(resume),
            _ if self.never_stops.get() => return Ok(Resume::Continue),
            _ => self.announce(debugger, reason)?,
        }
        self.converse(debugger, reason, || None)
    }

    fn placed(&self, debugger: &Debugger, number: u32) -> Result<()> {
        let breakpoint =
            self.requested.borrow().report(number, &self.documents.borrow(), Some(debugger));
        self.wire.event("breakpoint", json!({"reason": "changed", "breakpoint": breakpoint}))
    }
}
