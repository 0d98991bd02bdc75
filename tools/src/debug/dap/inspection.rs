//! The requests that look at a stopped program.

use std::rc::Rc;

use anyhow::{Context, Result, bail};
use multiprogs_compiler::Expression;
use multiprogs_vm::Loaded;
use serde::Deserialize;
use serde_json::{Value, json};

use super::documents::{Documents, Source};
use super::wire::Request;
use crate::debug::query::Query;
use crate::debug::value::{Variable, entities};
use crate::debug::{Debugger, Reason, watchpoints};
use crate::palette::printable;

/// Something that the client can open.
#[derive(Clone)]
enum Container {
    Locals(usize),
    Globals(Rc<Loaded>),
    Entities,
    Value(Variable),
}

/// One stop. Frame and variable references last as long as it does.
pub struct Inspection<'a> {
    pub debugger: &'a Debugger,
    pub reason: &'a Reason,
    /// By variables reference, from 1.
    containers: Vec<Container>,
}

/// The arguments of all these requests.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Arguments {
    start_frame: usize,
    levels: usize,
    /// One more than the frame's depth.
    frame_id: Option<usize>,
    variables_reference: usize,
    expression: String,
    name: String,
    value: String,
    context: String,
    source: Source,
    source_reference: usize,
}

impl Arguments {
    /// Without a frame, only globals are in sight.
    fn depth(&self) -> usize {
        self.frame_id.and_then(|id| id.checked_sub(1)).unwrap_or(usize::MAX)
    }
}

impl<'a> Inspection<'a> {
    pub fn new(debugger: &'a Debugger, reason: &'a Reason) -> Self {
        Inspection { debugger, reason, containers: Vec::new() }
    }

    pub fn answer(&mut self, request: &Request, documents: &mut Documents) -> Result<Value> {
        let arguments: Arguments = request.arguments()?;
        Ok(match request.command.as_str() {
            "stackTrace" => self.stack_trace(&arguments, documents)?,
            "scopes" => self.scopes(arguments.depth()),
            "variables" => {
                let variables = self.open(arguments.variables_reference)?;
                let listed = variables.into_iter().map(|variable| self.describe(variable, "value"));
                json!({"variables": listed.collect::<Vec<_>>()})
            }
            "evaluate" => {
                let query = Query::parse(&arguments.expression)?;
                // Only what is typed at the console may assign: a watch is evaluated at every stop.
                let value =
                    self.debugger.change(arguments.depth(), |scope| match query.expression {
                        Expression::Assign(..) if arguments.context == "repl" => {
                            scope.assign(&query)
                        }
                        _ => scope.answer(&query),
                    })?;
                self.describe(value, "result")
            }
            "setExpression" => {
                let depth = arguments.depth();
                let target = self.debugger.look(depth, |it| it.evaluate(&arguments.expression))?;
                self.set(depth, &target, &arguments.value)?
            }
            "setVariable" => {
                let depth = match self.containers.get(arguments.variables_reference.wrapping_sub(1))
                {
                    Some(Container::Locals(depth)) => *depth,
                    _ => 0,
                };
                self.set(depth, &self.child(&arguments)?, &arguments.value)?
            }
            "dataBreakpointInfo" => match self.path(&arguments) {
                Ok(path) => {
                    json!({"dataId": path, "description": path, "accessTypes": ["write"], "canPersist": true})
                }
                Err(why) => json!({"dataId": null, "description": why.to_string()}),
            },
            "source" => {
                let reference = arguments.source.source_reference.max(arguments.source_reference);
                json!({"content": documents.text(reference)?})
            }
            "exceptionInfo" => {
                let Reason::Fault(fault) = self.reason else { bail!("there has been no error") };
                let (cause, whole) =
                    (printable(fault.cause().to_string()), printable(fault.to_string()));
                json!({"exceptionId": "Run-time error", "description": cause, "breakMode": "always", "details": {"stackTrace": whole}})
            }
            other => bail!("{other} is not supported"),
        })
    }

    fn stack_trace(&self, arguments: &Arguments, documents: &mut Documents) -> Result<Value> {
        let (game, stack) = (self.debugger.game(), self.debugger.stack());
        let (hooks, mut frames) = (game.vm().hooks(), Vec::new());
        let levels = if arguments.levels == 0 { usize::MAX } else { arguments.levels };
        for (depth, call) in stack.calls().enumerate().skip(arguments.start_frame).take(levels) {
            let mut frame = documents.position(self.debugger, call)?;
            frame["id"] = (depth + 1).into();
            frame["name"] = format!("{}{}", call.name(game.vm()), call.role(&hooks)).into();
            frames.push(frame);
        }
        Ok(json!({"stackFrames": frames, "totalFrames": stack.calls().len()}))
    }

    fn scopes(&mut self, depth: usize) -> Value {
        let own = self.debugger.look(depth, |scope| scope.progs());
        let others =
            self.debugger.game().vm().progs().into_iter().filter(|other| other.id() != own.id());
        let others =
            others.map(|progs| (format!("Globals of {}", progs.name()), Container::Globals(progs)));
        let first = [
            ("Locals", Container::Locals(depth)),
            ("Globals", Container::Globals(own.clone())),
            ("Entities", Container::Entities),
        ];
        let all =
            first.into_iter().map(|(name, container)| (name.to_owned(), container)).chain(others);
        let scopes = all.map(|(name, container)| {
            let expensive = !matches!(container, Container::Locals(_));
            json!({"name": name, "expensive": expensive, "variablesReference": self.refer(container)})
        });
        json!({"scopes": scopes.collect::<Vec<_>>()})
    }

    fn refer(&mut self, container: Container) -> usize {
        self.containers.push(container);
        self.containers.len()
    }

    fn open(&self, reference: usize) -> Result<Vec<Variable>> {
        let game = self.debugger.game();
        let vm = game.vm();
        Ok(
            match self
                .containers
                .get(reference.wrapping_sub(1))
                .context("there are no such variables")?
            {
                Container::Locals(depth) => self.debugger.look(*depth, |scope| scope.locals()),
                Container::Globals(progs) => self.debugger.look(0, |scope| scope.globals(progs)),
                Container::Entities => {
                    entities(vm).map(|entity| Variable::entity(vm, entity)).collect()
                }
                Container::Value(value) => value.refreshed(vm).children(vm),
            },
        )
    }

    /// The protocol's `Variable`, or with another `key` for the text, the result of `evaluate`.
    fn describe(&mut self, variable: Variable, key: &str) -> Value {
        let game = self.debugger.game();
        let mut described =
            json!({"name": variable.name, key: variable.show(&game), "variablesReference": 0});
        if let Some(ty) = variable.ty {
            described["type"] = ty.to_string().into();
        }
        if let Some(path) = &variable.path {
            described["evaluateName"] = path.clone().into();
        }
        if variable.has_children(game.vm()) {
            described["variablesReference"] = self.refer(Container::Value(variable)).into();
        }
        described
    }

    /// What a watchpoint on a child of a container, or on an expression, would watch.
    fn path(&self, arguments: &Arguments) -> Result<String> {
        match arguments.variables_reference {
            0 => self
                .debugger
                .look(arguments.depth(), |scope| watchpoints::path_of(scope, &arguments.name)),
            _ => Ok(watchpoints::home_of(self.child(arguments)?)?.1),
        }
    }

    fn child(&self, Arguments { variables_reference, name, .. }: &Arguments) -> Result<Variable> {
        let child = self.open(*variables_reference)?.into_iter().find(|child| child.name == *name);
        child.with_context(|| format!("there is no {name} here"))
    }

    fn set(&mut self, depth: usize, target: &Variable, text: &str) -> Result<Value> {
        let value = self.debugger.change(depth, |it| it.store(target, it.evaluate(text)?))?;
        Ok(self.describe(value, "value"))
    }
}
