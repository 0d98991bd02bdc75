//! Each addon's share of the disk, which stops one that writes without end. The mod has no limit.

use std::cell::RefCell;

use hashbrown::HashMap;
use multiprogs_dat::FileName;
use multiprogs_vm::{Fault, ProgsId};

use crate::Game;
use crate::shares::Share;

/// A share is earned back over this many seconds, so that a map can last for ever.
const PERIOD: u64 = 3600;
/// What even an empty file takes on a disk.
const BLOCK: usize = 4096;

#[derive(Default)]
struct Account {
    bytes: u64,
    /// When `bytes` was right, by the server's clock: QuakeC can change the game's.
    time: u64,
}

#[derive(Default)]
pub struct DiskShares {
    accounts: RefCell<HashMap<ProgsId, Account>>,
    /// The largest size that each file has been paid for, by [`FileName::key`].
    paid_sizes: RefCell<HashMap<Vec<u8>, usize>>,
}

impl DiskShares {
    /// Charges for a file that will have `size` bytes. Saving one again and again costs no more.
    pub fn charge_for_size(&self, game: &Game, name: &FileName, size: usize) -> Result<(), Fault> {
        if game.acting_addon().is_none() {
            return Ok(());
        }
        let (mut sizes, size) = (self.paid_sizes.borrow_mut(), size.max(BLOCK));
        let paid = sizes.entry(FileName::key(name)).or_default();
        self.charge(game, size.saturating_sub(*paid))?;
        *paid = size.max(*paid);
        Ok(())
    }

    /// Charges the addon at work for more bytes on the disk.
    pub fn charge(&self, game: &Game, bytes: usize) -> Result<(), Fault> {
        let Some(addon) = game.acting_addon() else { return Ok(()) };
        let Share { cvar, amount: mib } = game.shares.disk;
        let (share, time) = (mib.saturating_mul(1 << 20), game.engine.unix_time(game));
        let mut accounts = self.accounts.borrow_mut();
        let account = accounts.entry(addon).or_default();
        let earned = (share / PERIOD).saturating_mul(time.saturating_sub(account.time));
        let bytes = account.bytes.saturating_sub(earned) + bytes as u64;
        if bytes > share {
            let complaint = format!("an addon may add {mib} MiB an hour to its files");
            return Err(Fault::host(format!("{complaint}; see the cvar {cvar}")));
        }
        *account = Account { bytes, time };
        Ok(())
    }
}
