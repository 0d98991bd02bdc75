//! The server's console: what it shows, its cvars and its commands.

/// The part of an [`Engine`](crate::Engine) that its owner reads and types at.
pub trait ConsoleHost {
    /// Shows text on the server's console.
    fn print(&self, text: &[u8]);
    /// Shows what QuakeC passed to `dprint`.
    fn developer_print(&self, text: &[u8]);
    /// The same for the mod's own code. mvdsv shows that to a client whose command is running.
    fn mods_print(&self, text: &[u8]) {
        self.developer_print(text);
    }
    /// Tells the server's owner that something went wrong while the game goes on.
    fn report(&self, report: &Report);

    /// A count that rises whenever a cvar may have changed. Until then, builtins do not ask again.
    fn cvar_era(&self) -> u64;
    /// A cvar as a number; 0 if there is none.
    fn cvar(&self, name: &[u8]) -> f32;
    /// A cvar's text; empty if there is none.
    fn cvar_string(&self, name: &[u8]) -> Vec<u8>;
    /// Whether there is a cvar of this name. One that QuakeC may not set counts as there.
    fn has_cvar(&self, name: &[u8]) -> bool;
    /// Sets a cvar, creating it if need be.
    fn set_cvar(&self, name: &[u8], value: &[u8]);
    /// Creates a cvar unless it exists, and says whether it did.
    fn register_cvar(&self, name: &[u8], value: &[u8]) -> bool;
    /// Appends text to the console's command buffer.
    fn local_command(&self, text: &[u8]);
}

/// Something that went wrong without ending the game. No text has a final newline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    /// Probably a mistake, though everything works as written.
    Warning(String),
    /// Two progs give a field different types, so each gets its own.
    Clash(String),
    /// A hook or an import names nothing, or does not fit what it names.
    BrokenLink(String),
    /// A progs could not be loaded, and nothing changed.
    NotLoaded(String),
    /// An addon met a fault and was switched off. The QuakeC stack follows on further lines.
    AddonFailed(String),
}

impl Report {
    /// What happened, and to which progs.
    pub fn text(&self) -> &str {
        let (Report::Warning(text)
        | Report::Clash(text)
        | Report::BrokenLink(text)
        | Report::NotLoaded(text)
        | Report::AddonFailed(text)) = self;
        text
    }
}
