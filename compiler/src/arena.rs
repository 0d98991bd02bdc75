//! Flat storage for trees: nodes live in one vector and refer to each other by index.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// An index that only fits the [`Arena`] it was declared for.
pub trait Key: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares types of [`Key`].
macro_rules! keys {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(std::num::NonZeroU32);

        impl $name {
            /// The index is stored plus one, which makes an `Option` of a key no larger.
            pub const fn at(index: usize) -> Self {
                $name(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }
        }

        impl $crate::arena::Key for $name {
            fn new(index: usize) -> Self {
                $name::at(index)
            }

            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
    )*};
}
pub(crate) use keys;

pub struct Arena<K, T>(Vec<T>, PhantomData<K>);

impl<K, T> Default for Arena<K, T> {
    fn default() -> Self {
        Arena(Vec::new(), PhantomData)
    }
}

impl<K: Key, T> Arena<K, T> {
    pub fn add(&mut self, value: T) -> K {
        self.0.push(value);
        K::new(self.0.len() - 1)
    }

    pub fn values(&self) -> std::slice::Iter<'_, T> {
        self.0.iter()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Forgets every node but keeps the memory.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl<K: Key, T> Index<K> for Arena<K, T> {
    type Output = T;
    fn index(&self, key: K) -> &T {
        &self.0[key.index()]
    }
}

impl<K: Key, T> IndexMut<K> for Arena<K, T> {
    fn index_mut(&mut self, key: K) -> &mut T {
        &mut self.0[key.index()]
    }
}

/// One list in a [`Lists`].
#[derive(Clone, Copy)]
pub struct List<K>(u32, u32, PhantomData<K>);

/// Many short lists, end to end.
pub struct Lists<K>(Vec<K>);

impl<K> Default for Lists<K> {
    fn default() -> Self {
        Lists(Vec::new())
    }
}

impl<K> Lists<K> {
    pub fn add(&mut self, keys: impl IntoIterator<Item = K>) -> List<K> {
        let start = self.0.len() as u32;
        self.0.extend(keys);
        List(start, self.0.len() as u32, PhantomData)
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl<K> Index<List<K>> for Lists<K> {
    type Output = [K];
    fn index(&self, list: List<K>) -> &[K] {
        &self.0[list.0 as usize..list.1 as usize]
    }
}
