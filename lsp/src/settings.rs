//! What the user chooses, on the command line or in the editor.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use multiprogs_compiler::Options;
use serde::Deserialize;

use crate::Host;

/// The settings as a user writes them. Paths start from the first folder of the workspace.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Choices {
    /// The compiled mod that addons are for.
    #[serde(rename = "mod")]
    pub mod_path: Option<PathBuf>,
    /// The compiler's flags, such as `-DQUAKEWORLD -Tfte`.
    pub flags: Option<String>,
}

impl Choices {
    /// An editor sends an empty text for a setting that was left alone.
    pub(crate) fn or(self, fallback: &Choices) -> Choices {
        let mod_path = self.mod_path.filter(|path| !path.as_os_str().is_empty());
        let flags = self.flags.filter(|flags| !flags.is_empty());
        Choices {
            mod_path: mod_path.or_else(|| fallback.mod_path.clone()),
            flags: flags.or_else(|| fallback.flags.clone()),
        }
    }
}

pub struct Settings {
    pub host: Arc<dyn Host>,
    pub options: Options<'static>,
    pub mod_path: Option<PathBuf>,
    /// The folders that the editor has open.
    pub folders: Vec<PathBuf>,
}

impl Settings {
    pub fn new(host: Arc<dyn Host>, choices: &Choices, folders: Vec<PathBuf>) -> Result<Settings> {
        let base = std::path::absolute(folders.first().map_or(Path::new("."), PathBuf::as_path))?;
        let flags = choices.flags.as_deref().unwrap_or_default();
        let mut options = host.options(flags).with_context(|| format!("the flags `{flags}`"))?;
        options.include_folders.iter_mut().for_each(|folder| *folder = base.join(&folder));
        let mod_path = choices.mod_path.as_ref().map(|path| base.join(path));
        Ok(Settings { host, options, mod_path, folders })
    }
}
