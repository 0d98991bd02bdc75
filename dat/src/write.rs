//! From [`Progs`] to bytes, the same on every run.

use byteorder::{ByteOrder, LittleEndian};

use crate::error::{Flaw, require};
use crate::{Def, Error, Format, Part, Progs, Role};

impl Progs {
    /// The file's contents, or what does not fit its format. `name` is for errors.
    ///
    /// Line numbers are left for [`Progs::lines_to_bytes`].
    pub fn to_bytes(&self, name: &str) -> Result<Vec<u8>, Error> {
        self.serialise().map_err(|flaw| flaw.in_file(name))
    }

    fn serialise(&self) -> Result<Vec<u8>, Flaw> {
        let format = self.format;
        require!(
            format != Format::V6 || self.imports.is_empty(),
            Part::Imports,
            "version 6 has no imports"
        );
        let mut file = Writer { bytes: vec![0; format.header_size()], format };
        let mut header = vec![if format == Format::V6 { 6 } else { 7 }, self.crc];

        header.extend(file.place(self.statements.len()));
        self.write_statements(&mut file)?;
        for (part, defs) in
            [(Part::GlobalDefs, &self.global_defs), (Part::FieldDefs, &self.field_defs)]
        {
            header.extend(file.place(defs.len()));
            self.write_defs(&mut file, part, defs)?;
        }
        header.extend(file.place(self.functions.len()));
        for f in &self.functions {
            file.words(&[f.first_statement as u32, f.first_local, f.local_words, 0]);
            file.words(&[f.name, f.file, f.parameter_count as u32]);
            file.bytes.extend(f.parameter_sizes);
        }
        header.extend(file.place(self.strings.len()));
        file.bytes.extend(&self.strings);
        header.extend(file.place(self.globals.len()));
        file.words(&self.globals);
        header.push(self.entity_words);

        if format != Format::V6 {
            let [offset, count] = file.place(self.imports.len());
            file.bytes.extend(self.imports.iter().flat_map(|name| name.iter().chain(b"\0")));
            let wide = format == Format::V7Wide;
            let secondary = if wide { Format::SECONDARY_V7_WIDE } else { Format::SECONDARY_V7 };
            header.extend([0, 0, offset, count, 0, 0, 0, secondary]);
        }
        LittleEndian::write_u32_into(&header, &mut file.bytes[..format.header_size()]);
        Ok(file.bytes)
    }

    fn write_statements(&self, file: &mut Writer) -> Result<(), Flaw> {
        for (index, statement) in self.statements.iter().enumerate() {
            let mut fits = file.narrow(statement.op.0, Role::Literal);
            for (role, operand) in statement.roles() {
                fits &= file.narrow(operand, role);
            }
            require!(
                fits,
                Part::Statements,
                "statement {index} ({}) has an operand that does not fit the 16 bits of {}",
                statement.op,
                self.format
            );
        }
        Ok(())
    }

    fn write_defs(&self, file: &mut Writer, part: Part, defs: &[Def]) -> Result<(), Flaw> {
        for def in defs {
            let flags = u32::from(def.saved) * Def::SAVED + u32::from(def.shared) * Def::SHARED;
            file.narrow(u32::from(def.ty.number()) | flags, Role::Literal);
            require!(
                file.narrow(def.offset, Role::Literal),
                part,
                "{:?} is at word {}, which does not fit the 16 bits of {}",
                self.string(def.name),
                def.offset,
                self.format
            );
            file.words(&[def.name]);
        }
        Ok(())
    }
}

struct Writer {
    bytes: Vec<u8>,
    format: Format,
}

impl Writer {
    /// Starts a block, aligned as other engines need, and returns its two words of the header.
    fn place(&mut self, count: usize) -> [u32; 2] {
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        [self.bytes.len() as u32, count as u32]
    }

    fn words(&mut self, words: &[u32]) {
        self.bytes.extend(words.iter().flat_map(|word| word.to_le_bytes()));
    }

    /// Writes a value at the format's operand size, and says whether it fitted.
    #[inline]
    fn narrow(&mut self, value: u32, role: Role) -> bool {
        if self.format == Format::V7Wide {
            self.bytes.extend(value.to_le_bytes());
            return true;
        }
        self.bytes.extend((value as u16).to_le_bytes());
        match role {
            Role::Jump => i16::try_from(value as i32).is_ok(),
            _ => u16::try_from(value).is_ok(),
        }
    }
}
