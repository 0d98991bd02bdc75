//! From bytes to [`Progs`]. Blocks may come in any order, unaligned, with anything between them.

use bstr::BString;
use byteorder::{ByteOrder, LittleEndian};
use nom::bytes::complete::take;
use nom::multi::count;
use nom::number::complete::{le_i32, le_u16, le_u32};
use nom::{IResult, Parser};

use crate::error::{Flaw, require};
use crate::{Def, Error, Format, Function, MAX_FILE_SIZE, Opcode, Part, Progs, Role};
use crate::{MAX_PARAMETERS, Statement, Type};

impl Progs {
    /// Parses a file and [checks](Progs::check) it. `name` is for errors.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Progs, Error> {
        let progs = parse(bytes).map_err(|flaw| flaw.in_file(name))?;
        progs.check(name)?;
        Ok(progs)
    }
}

fn parse(file: &[u8]) -> Result<Progs, Flaw> {
    let size = file.len();
    require!(size <= MAX_FILE_SIZE, Part::Header, "{size} bytes; the limit is {MAX_FILE_SIZE}");
    let format = format(file)?;
    let header = header(file, format)?;
    let block = |part, at: usize, size| block(file, part, header[at], header[at + 1], size);
    let narrow = format.operand_size();

    let statements = block(Part::Statements, 2, 4 * narrow)?;
    let defs = |part, at| {
        let size = 2 * narrow + 4;
        records(part, block(part, at, size)?, size, |input| def(input, format))
    };
    let mut progs = Progs {
        format,
        crc: header[1],
        statements: statements.chunks_exact(4 * narrow).map(statement).collect(),
        global_defs: defs(Part::GlobalDefs, 4)?,
        field_defs: defs(Part::FieldDefs, 6)?,
        functions: records(Part::Functions, block(Part::Functions, 8, 36)?, 36, function)?,
        strings: block(Part::Strings, 10, 1)?.to_vec(),
        globals: words(block(Part::Globals, 12, 4)?),
        entity_words: header[14],
        ..Progs::default()
    };
    if let &[_sources, lines, imports_at, import_count, _, _, _, _] = &header[15..] {
        progs.imports = imports(file, imports_at, import_count)?;
        if lines != 0 {
            progs.lines = words(self::block(file, Part::Lines, lines, header[3], 4)?);
        }
    }
    ignore_stray_indexes(&mut progs);
    place_empty_frames(&mut progs);
    cover_last_frame(&mut progs);
    // The null function is never checked, so it must not pass for one with code.
    if let Some(null) = progs.functions.first_mut().filter(|null| null.code().is_some()) {
        *null = Function::default();
    }
    Ok(progs)
}

/// FTE's compiler may count a word too many for a function with a vector after its eighth parameter.
/// If those are the last locals in the file, they then end just past its globals.
fn cover_last_frame(progs: &mut Progs) {
    let one_more = progs.globals.len() as u32 + 1;
    if progs.functions.iter().any(|it| it.code().is_some() && it.locals().end == one_more) {
        progs.globals.push(0);
    }
}

fn format(file: &[u8]) -> Result<Format, Flaw> {
    let cause = match header(file, Format::V6)?[0] {
        6 => return Ok(Format::V6),
        7 => {
            let header = header(file, Format::V7)?;
            match (header[22], header[21]) {
                (Format::SECONDARY_V7, 0) => return Ok(Format::V7),
                (Format::SECONDARY_V7_WIDE, 0) => return Ok(Format::V7Wide),
                (Format::SECONDARY_V7 | Format::SECONDARY_V7_WIDE, _) => {
                    "its blocks are compressed; compile it without compression".to_owned()
                }
                (kind, _) => format!("version 7 of a kind ({kind:#010x}) that is not FTE's"),
            }
        }
        other => format!("version {other}, not 6 or 7: this is not compiled QuakeC"),
    };
    Err(Flaw(Part::Header, cause))
}

fn header(file: &[u8], format: Format) -> Result<Vec<u32>, Flaw> {
    let (have, need) = (file.len(), format.header_size());
    require!(have >= need, Part::Header, "the file has {have} bytes, and a header takes {need}");
    Ok(words(&file[..need]))
}

fn block(file: &[u8], part: Part, offset: u32, count: u32, size: usize) -> Result<&[u8], Flaw> {
    if count == 0 {
        return Ok(&[]);
    }
    let end = u64::from(offset) + u64::from(count) * size as u64;
    let have = file.len() as u64;
    require!(end <= have, part, "they end at byte {end}, but the file has only {have}");
    Ok(&file[offset as usize..end as usize])
}

pub(crate) fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.chunks_exact(4).map(LittleEndian::read_u32).collect()
}

fn records<'a, T>(
    part: Part,
    bytes: &'a [u8],
    size: usize,
    record: impl Fn(&'a [u8]) -> IResult<&'a [u8], T>,
) -> Result<Vec<T>, Flaw> {
    let parsed = count(record, bytes.len() / size).parse(bytes);
    parsed.map(|(_, records)| records).map_err(|error| Flaw(part, error.to_string()))
}

fn statement(bytes: &[u8]) -> Statement {
    if bytes.len() == 16 {
        let word = |index: usize| LittleEndian::read_u32(&bytes[4 * index..]);
        return Statement::new(Opcode(word(0)), word(1), word(2), word(3));
    }
    let half = |index: usize| LittleEndian::read_u16(&bytes[2 * index..]);
    let op = Opcode(half(0).into());
    let roles = op.roles();
    let operands = std::array::from_fn(|index| match roles[index] {
        Role::Jump => half(index + 1) as i16 as u32,
        _ => half(index + 1).into(),
    });
    Statement { op, operands }
}

fn def(input: &[u8], format: Format) -> IResult<&[u8], Def> {
    let narrow = |input| match format {
        Format::V7Wide => le_u32(input),
        _ => le_u16.map(u32::from).parse(input),
    };
    let def = |(kind, offset, name): (u32, u32, u32)| Def {
        ty: Type::from_number((kind & (Def::SHARED - 1)) as u16),
        offset,
        name,
        saved: kind & Def::SAVED != 0,
        shared: kind & Def::SHARED != 0,
    };
    (narrow, narrow, le_u32).map(def).parse(input)
}

fn function(input: &[u8]) -> IResult<&[u8], Function> {
    let (input, (first_statement, first_local, local_words, _profile)) =
        (le_i32, le_u32, le_u32, le_u32).parse(input)?;
    let (input, (name, file, parameter_count, sizes)) =
        (le_u32, le_u32, le_i32, take(MAX_PARAMETERS)).parse(input)?;
    let parameter_sizes = std::array::from_fn(|index| sizes[index]);
    let function = Function {
        first_statement,
        first_local,
        local_words,
        name,
        file,
        parameter_count,
        parameter_sizes,
    };
    Ok((input, function))
}

fn imports(file: &[u8], offset: u32, count: u32) -> Result<Vec<BString>, Flaw> {
    let text = file.get(offset as usize..).unwrap_or_default();
    let ended = text.split_inclusive(|&byte| byte == 0).map_while(|name| name.strip_suffix(b"\0"));
    let names = ended.take(count as usize).take_while(|name| !name.is_empty());
    let names: Vec<BString> = names.map(BString::from).collect();
    require!(names.len() == count as usize, Part::Imports, "{} names of {count}", names.len());
    Ok(names)
}

/// FTE gave id's pointer stores an index in `c`, where an old compiler may have left anything.
fn ignore_stray_indexes(progs: &mut Progs) {
    let (old, globals) = (progs.format == Format::V6, progs.globals.len() as u32);
    for Statement { op, operands: [_, _, index] } in &mut progs.statements {
        if *index >= globals && old && (Opcode::STOREP_F..=Opcode::STOREP_FNC).contains(op) {
            *index = 0;
        }
    }
}

/// A function with no locals may say that they start anywhere, and nobody should have to care.
fn place_empty_frames(progs: &mut Progs) {
    let globals = progs.globals.len() as u32;
    for function in progs.functions.iter_mut().filter(|function| function.code().is_some()) {
        if function.has_no_words() && function.first_local > globals {
            function.first_local = 0;
        }
    }
}
