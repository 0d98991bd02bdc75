//! Keys and values that QuakeC can add to, and that must therefore have an end.

use hashbrown::HashMap;

const CAPACITY: usize = 1 << 20;

/// The table would outgrow its capacity.
#[derive(Debug, thiserror::Error)]
#[error("server info and a client's info may each hold at most {} MiB", CAPACITY >> 20)]
pub struct Full;

#[derive(Clone, Default)]
pub struct Table {
    entries: HashMap<Vec<u8>, Vec<u8>>,
    bytes: usize,
}

impl Table {
    pub fn get(&self, key: &[u8]) -> Option<Vec<u8>> {
        self.entries.get(key).cloned()
    }

    pub fn set(&mut self, key: &[u8], value: &[u8]) -> Result<(), Full> {
        let freed = self.entries.get(key).map_or(0, |old| key.len() + old.len());
        let bytes = self.bytes - freed + key.len() + value.len();
        if bytes > CAPACITY {
            return Err(Full);
        }
        self.bytes = bytes;
        self.entries.insert(key.to_vec(), value.to_vec());
        Ok(())
    }
}

#[test]
fn a_value_that_is_replaced_gives_its_room_back() {
    let (mut table, half) = (Table::default(), vec![0; CAPACITY / 2]);
    assert_eq!([b"a", b"a", b"b"].map(|key| table.set(key, &half).is_ok()), [true, true, false]);
}
