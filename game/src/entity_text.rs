//! Parses a map's entity text into keys and values. It knows nothing of fields.

use bstr::{BString, ByteSlice};

/// Ten times what the largest maps have. Parsed, it can take thirty times as much.
const MAX_BYTES: usize = 16 << 20;

/// One entity of a map: its keys and values, in the order written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MapEntity(pub Vec<(BString, BString)>);

/// What is wrong with a map's entity text. Entities count from 0, the world.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum EntityTextError {
    #[error("entity {0} starts with {1:?} instead of {{")]
    NoOpeningBrace(usize, BString),
    #[error("the text ends inside entity {0}")]
    Unfinished(usize),
    #[error("the key {1:?} of entity {0} has no value")]
    NoValue(usize, BString),
    #[error("the entities take more than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLong,
}

/// Parses the entity lump of a map, or an `.ent` file.
pub fn parse_entities(text: &[u8]) -> Result<Vec<MapEntity>, EntityTextError> {
    let text = crate::without_bom(text);
    let mut rest = text.split_once_str("\0").map_or(text, |(before, _)| before);
    if rest.len() > MAX_BYTES {
        return Err(EntityTextError::TooLong);
    }
    group(std::iter::from_fn(|| next_token(&mut rest)))
}

/// Groups tokens that an engine has already split and stripped of their quotes.
pub fn entities_from_tokens(
    tokens: impl IntoIterator<Item = Vec<u8>>,
) -> Result<Vec<MapEntity>, EntityTextError> {
    group(tokens.into_iter().map(|text| Token { text: text.into(), quoted: false }))
}

struct Token {
    text: BString,
    quoted: bool,
}

impl Token {
    fn excerpt(&self) -> BString {
        self.text[..self.text.len().min(64)].into()
    }

    fn is(&self, brace: &str) -> bool {
        !self.quoted && self.text == brace
    }
}

fn next_token(rest: &mut &[u8]) -> Option<Token> {
    loop {
        let ((text, after), quoted) = match *rest {
            [] => return None,
            [..=b' ', after @ ..] => {
                *rest = after;
                continue;
            }
            [b'/', b'/', comment @ ..] => {
                *rest = &comment[comment.find_byteset(b"\r\n")?..];
                continue;
            }
            [b'"', inside @ ..] => (inside.split_once_str("\"").unwrap_or((inside, b"")), true),
            [b'{' | b'}', ..] => (rest.split_at(1), false),
            _ => {
                let in_word = |&&c: &&u8| c > b' ' && !b"{}\"".contains(&c);
                (rest.split_at(rest.iter().take_while(in_word).count()), false)
            }
        };
        *rest = after;
        return Some(Token { text: text.into(), quoted });
    }
}

fn group(mut tokens: impl Iterator<Item = Token>) -> Result<Vec<MapEntity>, EntityTextError> {
    let mut entities = Vec::new();
    while let Some(opening) = tokens.next() {
        let number = entities.len();
        if !opening.is("{") {
            return Err(EntityTextError::NoOpeningBrace(number, opening.excerpt()));
        }
        let mut next = || tokens.next().ok_or(EntityTextError::Unfinished(number));
        let mut pairs = Vec::new();
        while let Some(key) = Some(next()?).filter(|key| !key.is("}")) {
            let value = next()?;
            if value.is("}") {
                return Err(EntityTextError::NoValue(number, key.excerpt()));
            }
            pairs.push((key.text, value.text));
        }
        entities.push(MapEntity(pairs));
    }
    Ok(entities)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_as_editors_save_it_parses_alike() {
        let clean = parse_entities(b"{\n\"a\" \"1 2\"\n\"b\" \"}\"\n}\n{\n}\n").unwrap();
        assert_eq!(clean[0].0, [("a".into(), "1 2".into()), ("b".into(), "}".into())]);
        let saved = b"\xef\xbb\xbf// entity 0\r\n{a \"1 2\"\t\"b\"\"}\"}\r\n{}\x1a\0junk";
        assert_eq!(parse_entities(saved).as_ref(), Ok(&clean));
        assert_eq!(parse_entities(&saved.replace("\r\n", "\r")), Ok(clean));
    }

    #[test]
    fn a_fault_names_its_entity() {
        let error = |text: &str| parse_entities(text.as_bytes()).unwrap_err().to_string();
        assert_eq!(error("{} x"), "entity 1 starts with \"x\" instead of {");
        assert_eq!(error("{ \"a\" \"b"), "the text ends inside entity 0");
        assert_eq!(error("{}{ a }"), "the key \"a\" of entity 1 has no value");
        assert_eq!(
            error(&"{}".repeat(MAX_BYTES)),
            "the entities take more than the limit of 16 MiB"
        );
    }
}
