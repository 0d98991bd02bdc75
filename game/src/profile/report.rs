//! What a profiler has found: as data, as tables, and as folded stacks.

use std::cmp::Reverse;
use std::fmt::{self, Display};

use multiprogs_dat::{Escaped, Opcode};
use serde::Serialize;

use super::{Profiler, Subject, Tally};

/// The findings of a [`Profiler`]. Each list has the costliest first.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Profile {
    /// The time spent in QuakeC and its builtins.
    pub seconds: f64,
    /// The statements that were run.
    pub statements: u64,
    /// The mod and each addon. Their own time takes in the builtins that they call.
    pub progs: Vec<Cost>,
    /// The functions that were called.
    pub functions: Vec<Cost>,
    /// The builtins that were called.
    pub builtins: Vec<Cost>,
    /// How often each opcode ran.
    pub opcodes: Vec<OpcodeCount>,
    /// How often one opcode ran straight after another, within one call.
    pub pairs: Vec<OpcodeCount>,
}

/// What a function, a builtin or a whole progs has cost.
#[derive(Clone, Debug, Serialize)]
pub struct Cost {
    /// Its name.
    pub name: String,
    /// For a function, the progs that has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub progs: Option<String>,
    /// How often it was called.
    pub calls: u64,
    /// Its own statements that were run.
    pub statements: u64,
    /// The time spent in it, without what it called.
    pub own_seconds: f64,
    /// The time for which it was on the stack.
    pub total_seconds: f64,
}

/// An opcode, or two with a space between them, and how often that ran.
#[derive(Clone, Debug, Serialize)]
pub struct OpcodeCount {
    /// The opcode or the pair.
    pub name: String,
    /// How often it ran.
    pub count: u64,
}

impl Profiler {
    /// The findings so far.
    pub fn profile(&self) -> Profile {
        let recorder = self.0.borrow();
        let mut rows: Vec<_> = recorder.rows.iter().collect();
        rows.sort_by_key(|&(_, &row)| (Reverse(recorder.tallies[row].own), row));
        let pairs = Opcode::all().zip(&recorder.pairs).flat_map(|(first, counts)| {
            counted(counts).map(move |(second, count)| (format!("{first} {second}"), count))
        });
        let mut profile = Profile {
            seconds: recorder.spent.as_secs_f64(),
            statements: recorder.opcodes.iter().sum(),
            opcodes: ranked(counted(&recorder.opcodes).map(|(op, count)| (op.to_string(), count))),
            pairs: ranked(pairs),
            ..Profile::default()
        };
        for (subject, &row) in rows {
            let (list, name, progs) = match subject {
                Subject::Progs(name) => (&mut profile.progs, name, None),
                Subject::Function { progs, name } => (&mut profile.functions, name, Some(progs)),
                Subject::Builtin(name) => (&mut profile.builtins, name, None),
            };
            let Tally { calls, statements, own, total, .. } = recorder.tallies[row];
            let (own_seconds, total_seconds) = (own.as_secs_f64(), total.as_secs_f64());
            let (name, progs) = (name.clone(), progs.cloned());
            list.push(Cost { name, progs, calls, statements, own_seconds, total_seconds });
        }
        profile
    }

    /// The nanoseconds spent under each stack of calls, in the form that flame graph tools read.
    pub fn folded_stacks(&self) -> String {
        let recorder = self.0.borrow();
        let mut labels = vec![String::new(); recorder.tallies.len()];
        for (subject, &row) in &recorder.rows {
            let label = match subject {
                Subject::Function { progs, name } => {
                    format!("{}:{name}", Escaped(progs.as_bytes()))
                }
                Subject::Progs(name) | Subject::Builtin(name) => name.clone(),
            };
            labels[row] = label.replace([' ', ';'], "_");
        }
        recorder.tree.folded(&labels)
    }
}

fn counted(counts: &[u64]) -> impl Iterator<Item = (Opcode, u64)> {
    Opcode::all().zip(counts.iter().copied()).filter(|&(_, count)| count > 0)
}

fn ranked(counts: impl Iterator<Item = (String, u64)>) -> Vec<OpcodeCount> {
    let mut ranked: Vec<_> = counts.map(|(name, count)| OpcodeCount { name, count }).collect();
    ranked.sort_by_key(|entry| Reverse(entry.count));
    ranked
}

impl Profile {
    /// One JSON object and a newline.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("it holds only strings and numbers") + "\n"
    }

    /// The first `top` rows of each list, as tables.
    pub fn tables(&self, top: usize) -> impl Display {
        fmt::from_fn(move |f| {
            writeln!(f, "{} statements in {:.3} ms", self.statements, self.seconds * 1e3)?;
            self.costs(f, "progs", &self.progs, usize::MAX)?;
            self.costs(f, "function", &self.functions, top)?;
            self.costs(f, "builtin", &self.builtins, top)?;
            self.counts(f, "opcode", &self.opcodes, top)?;
            self.counts(f, "pair", &self.pairs, top)
        })
    }

    fn costs(&self, f: &mut fmt::Formatter, title: &str, all: &[Cost], top: usize) -> fmt::Result {
        let heading = format!(" own %     own ms   total ms       calls   statements  {title}");
        table(f, &heading, all, top, |cost| {
            let Cost { name, calls, statements, own_seconds, total_seconds, .. } = cost;
            let share = 100.0 * own_seconds / self.seconds.max(f64::MIN_POSITIVE);
            let (own, total) = (own_seconds * 1e3, total_seconds * 1e3);
            let name =
                cost.progs.as_ref().map_or(name.clone(), |progs| format!("{name} ({progs})"));
            let name = Escaped(name.as_bytes());
            format!("{share:6.1} {own:10.3} {total:10.3} {calls:11} {statements:12}  {name}")
        })
    }

    fn counts(
        &self,
        f: &mut fmt::Formatter,
        title: &str,
        all: &[OpcodeCount],
        top: usize,
    ) -> fmt::Result {
        table(
            f,
            &format!("     %        count  {title}"),
            all,
            top,
            |OpcodeCount { name, count }| {
                format!("{:6.1} {count:12}  {name}", 100.0 * *count as f64 / self.statements as f64)
            },
        )
    }
}

fn table<T>(
    f: &mut fmt::Formatter,
    heading: &str,
    rows: &[T],
    top: usize,
    line: impl Fn(&T) -> String,
) -> fmt::Result {
    if !rows.is_empty() {
        writeln!(f, "\n{heading}")?;
    }
    rows.iter().take(top).try_for_each(|row| writeln!(f, "{}", line(row)))?;
    match rows.len().saturating_sub(top) {
        0 => Ok(()),
        left => writeln!(f, "   ... {left} more"),
    }
}
