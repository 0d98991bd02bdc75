//! Shows a [`Body`] to people and to listing tests.

use std::fmt::Write;

use hashbrown::HashMap;
use multiprogs_dat::{PARAMETERS, RESERVED_GLOBALS, RETURN, Type};

use super::{Body, Calc, Instr, Kind, Operand, Slot, Target};
use crate::image::{FieldInfo, Image};

impl Body {
    /// One line for each instruction.
    pub fn listing(&self, image: &Image) -> String {
        let (fields, names) = (image.fields(), HashMap::new());
        Listing { image, body: self, fields, names, registers: Vec::new(), labels: Vec::new() }
            .text()
    }
}

struct Listing<'a> {
    image: &'a Image,
    body: &'a Body,
    fields: Vec<FieldInfo>,
    /// The operands outside the registers that have been named, as that takes a search.
    names: HashMap<(Space, u32, u8), String>,
    /// Registers and labels are numbered as they appear, so that a listing changes only with the code.
    registers: Vec<u32>,
    labels: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Space {
    Globals,
    Fields,
}

fn number(seen: &mut Vec<u32>, item: u32) -> usize {
    seen.iter().position(|&other| other == item).unwrap_or_else(|| {
        seen.push(item);
        seen.len() - 1
    })
}

/// The name of a word inside a value, or of all of it.
fn part(name: impl std::fmt::Display, is_whole: bool, word: u32) -> String {
    match (is_whole, ["x", "y", "z"].get(word as usize)) {
        (true, _) => name.to_string(),
        (false, Some(axis)) => format!("{name}_{axis}"),
        (false, None) => format!("{name}+{word}"),
    }
}

impl Listing<'_> {
    fn text(mut self) -> String {
        let mut text = String::new();
        for instr in &self.body.instrs {
            let indent = if matches!(instr.kind, Kind::Label(_)) { "" } else { "    " };
            let _ = writeln!(text, "{indent}{}", self.instr(instr));
        }
        text
    }

    fn instr(&mut self, instr: &Instr) -> String {
        let widths = instr.widths;
        let args: Vec<_> = instr
            .args
            .iter()
            .zip(widths)
            .filter_map(|(&arg, width)| self.operand(arg, width))
            .collect();
        let args = args.join(", ");
        let mut label = |label: super::Label| format!("L{}", number(&mut self.labels, label.0));
        let calc = |calc| match calc {
            Calc::Op(op) => format!("{op:?}({args})"),
            Calc::Text(op) => format!("Text{op:?}({args})"),
            Calc::Intrinsic(intrinsic) => format!("{intrinsic:?}({args})"),
        };
        let action = match instr.kind {
            Kind::Move(_) => args.clone(),
            Kind::Calc(what) => calc(what),
            Kind::Branch(what, when, to) => {
                format!("{} {} goto {}", if when { "if" } else { "unless" }, calc(what), label(to))
            }
            Kind::Jump(to) => format!("goto {}", label(to)),
            Kind::Label(here) => format!("{}:", label(here)),
            Kind::Call(index) => match self.body.calls[index as usize].target {
                Target::Code(func) | Target::Builtin(func, _) => {
                    format!("call {}", self.image.function_name(func).unwrap_or_default())
                }
                Target::Dynamic => format!("call through {args}"),
            },
            Kind::Return => "return".to_owned(),
            other => format!(
                "{}({args})",
                format!("{other:?}").trim_end_matches(['(', ')', '1', '2', '3'])
            ),
        };
        match self.operand(instr.to, widths[3]) {
            Some(to) => format!("{to} = {action}"),
            None => action,
        }
    }

    fn operand(&mut self, operand: Operand, width: u8) -> Option<String> {
        Some(match operand {
            Operand::None => return None,
            Operand::Slot(slot) => self.slot(slot, width),
            Operand::Constant([word, ..]) if width == 1 => constant(word),
            Operand::Constant(words) => {
                format!("'{}'", words.map(constant)[..width.into()].join(" "))
            }
            Operand::Field(field) => {
                format!(
                    "{}.{}",
                    self.slot(field.entity, 1),
                    self.name(Space::Fields, field.offset, width)
                )
            }
        })
    }

    fn slot(&mut self, slot: Slot, width: u8) -> String {
        let wide = if width > 1 { format!(":{width}") } else { String::new() };
        match slot.as_register() {
            Some(word @ RETURN..PARAMETERS) => {
                part("result", word == RETURN, word - RETURN) + &wide
            }
            Some(word @ PARAMETERS..RESERVED_GLOBALS) => {
                let (index, axis) = ((word - PARAMETERS) / 3, (word - PARAMETERS) % 3);
                part(format!("arg{index}"), axis == 0, axis) + &wide
            }
            Some(register) => {
                let numbers: Vec<_> = (register..register + u32::from(width))
                    .map(|r| number(&mut self.registers, r))
                    .collect();
                format!("r{}{wide}", numbers[0])
            }
            None => self.name(Space::Globals, slot.index(), width),
        }
    }

    fn name(&mut self, space: Space, word: u32, width: u8) -> String {
        let name = self.names.remove(&(space, word, width)).unwrap_or_else(|| match space {
            Space::Globals => self.global(word, width),
            Space::Fields => self.field(word, width),
        });
        self.names.insert((space, word, width), name.clone());
        name
    }

    fn global(&self, address: u32, width: u8) -> String {
        let named = self.image.progs().into_iter().find_map(|progs| {
            let variable =
                progs.variables().find(|variable| variable.addresses.contains(&address))?;
            let is_whole = variable.addresses == (address..address + u32::from(width));
            Some(part(variable.name.escape_ascii(), is_whole, address - variable.addresses.start))
        });
        named.unwrap_or_else(|| format!("global{address}"))
    }

    fn field(&self, offset: u32, width: u8) -> String {
        let holder = self
            .fields
            .iter()
            .find(|field| (field.offset..field.offset + field.ty.width()).contains(&offset));
        holder.map_or(format!("field{offset}"), |field| {
            part(
                field.name.escape_ascii(),
                field.ty != Type::Vector || width == 3,
                offset - field.offset,
            )
        })
    }
}

/// Constants have no types. Ints, strings and functions are the ones that would be denormal.
fn constant(word: u32) -> String {
    let float = f32::from_bits(word);
    if float.is_subnormal() || float.is_nan() {
        format!("{}i", word as i32)
    } else {
        float.to_string()
    }
}
