//! What the caller can choose about a build.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::{Code, Dialect, Memory, Severity};

/// Which engines the progs is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Target {
    /// Version 6 with id's opcodes, which every engine runs.
    #[default]
    Standard,
    /// Version 7 with FTE's opcodes: ints, pointers, imports and 32-bit operands.
    Fte,
    /// Version 7 with the opcodes for ints that DarkPlaces has. It has no pointers.
    DarkPlaces,
}

impl Target {
    /// The target that fteqcc's `-T` flag or `#pragma TARGET` means by `name`.
    pub fn parse(name: &str) -> Option<Target> {
        let name = name.to_ascii_lowercase();
        // FTE's targets may carry a revision, as in `fte_5768`.
        match name.split('_').next()? {
            "standard" | "vanilla" | "qs" | "id" | "q1" | "quake" | "quakec" | "qw" | "6"
            | "v6" => Some(Target::Standard),
            "fte" | "ftedebug" | "debug" | "quake2c" | "qss" | "7" | "v7" => Some(Target::Fte),
            "dp" | "darkplaces" => Some(Target::DarkPlaces),
            _ => None,
        }
    }

    /// The target that this one is like in all but ints.
    pub(crate) fn basis(self) -> Target {
        if self == Target::DarkPlaces { Target::Standard } else { self }
    }
}

/// How hard to optimise. No level changes a result or makes a progs less hookable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Optimisation {
    /// `-O0`: statements follow the source one for one.
    None,
    /// `-O1`: fewer statements.
    #[default]
    Speed,
    /// `-O2` and `-O3`: also fewer globals, at the cost of the names of locals.
    Size,
}

impl Optimisation {
    /// The setting for an `-O` number.
    pub fn from_level(level: u32) -> Optimisation {
        match level {
            0 => Optimisation::None,
            1 => Optimisation::Speed,
            _ => Optimisation::Size,
        }
    }
}

/// What becomes of each warning. `None` hides it.
#[derive(Clone, Debug)]
pub struct Warnings {
    /// For the codes that `by_code` does not list.
    pub default: Option<Severity>,
    /// Exceptions to the default.
    pub by_code: HashMap<Code, Option<Severity>>,
}

impl Default for Warnings {
    fn default() -> Self {
        Warnings { default: Some(Severity::Warning), by_code: HashMap::new() }
    }
}

impl Warnings {
    pub(crate) fn severity(&self, code: Code) -> Option<Severity> {
        self.by_code.get(&code).copied().unwrap_or(self.default)
    }
}

/// The settings of one build.
#[derive(Clone, Debug, Default)]
pub struct Options<'a> {
    /// The target, unless the source chooses with `#pragma TARGET`.
    pub target: Target,
    /// How hard to optimise.
    pub optimisation: Optimisation,
    /// Whether `&&` and `||` skip their right side when the left decides, as in C.
    pub short_circuit: bool,
    /// The other flags that change what code means, until the source says otherwise.
    pub dialect: Dialect,
    /// Macros to start with, each `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Folders to search for an `#include` that is not beside its source.
    pub include_folders: Vec<PathBuf>,
    /// Headers to fall back on when no folder has the file.
    pub headers: Memory<'a>,
    /// Which warnings to hide, and which to treat as errors.
    pub warnings: Warnings,
}
