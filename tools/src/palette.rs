//! What may reach a terminal: our colours, which go nowhere else, and no control byte of a progs.

use std::fmt::{self, Display};
use std::io::{self, IsTerminal};

use bstr::ByteSlice;
use clap::builder::styling::{AnsiColor, Style};
use multiprogs_dat::Escaped;

#[derive(Clone, Copy, Default)]
pub struct Palette {
    pub heading: Style,
    pub keyword: Style,
    pub constant: Style,
    pub label: Style,
    pub remark: Style,
}

impl Palette {
    pub fn for_stdout() -> Palette {
        let declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        if declined || !io::stdout().is_terminal() || !crate::platform::enable_colours() {
            return Palette::default();
        }
        Palette {
            heading: Style::new().bold(),
            keyword: AnsiColor::Cyan.on_default(),
            constant: AnsiColor::Green.on_default(),
            label: AnsiColor::Yellow.on_default(),
            remark: Style::new().dimmed(),
        }
    }
}

/// `text` in a style. A width applies to the text alone.
pub fn paint(style: Style, text: impl Display) -> impl Display {
    fmt::from_fn(move |f| {
        if style.is_plain() {
            return text.fmt(f);
        }
        write!(f, "{style}")?;
        text.fmt(f)?;
        write!(f, "{style:#}")
    })
}

/// A message with its control characters escaped, since it may quote a map or a progs.
pub fn harmless(message: &str) -> String {
    let escape = |c: char| match c.is_control() && !matches!(c, '\n' | '\t') {
        true => c.escape_default().to_string(),
        false => c.to_string(),
    };
    message.chars().map(escape).collect()
}

/// Text of any number of lines, with its other control bytes and its high-bit bytes escaped.
pub fn printable(text: impl AsRef<[u8]>) -> String {
    let lines = text.as_ref().split_str("\n").map(|line| Escaped(line).to_string());
    lines.collect::<Vec<_>>().join("\n")
}
