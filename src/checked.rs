//! Checks a stored value as it is deserialised.
//!
//! Only the outermost value is checked, since its error has the whole path of the field at fault.

use std::{cell::Cell, fmt::Display};

thread_local!(static IS_NESTED: Cell<bool> = const { Cell::new(false) });

/// Runs `read` with every check off, and also says whether they were off already.
pub(crate) fn unchecked<T>(read: impl FnOnce() -> T) -> (T, bool) {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_NESTED.set(self.0);
        }
    }
    let was_nested = Restore(IS_NESTED.replace(true));
    (read(), was_nested.0)
}

pub(crate) fn read<T, E: serde::de::Error, Fault: Display>(
    read: impl FnOnce() -> Result<T, E>,
    check: impl FnOnce(&T) -> Result<(), Fault>,
) -> Result<T, E> {
    match unchecked(read) {
        (Ok(value), false) => check(&value).map(|()| value).map_err(E::custom),
        (result, _) => result,
    }
}

/// Implements serde's traits for types that derive them with `#[serde(remote = "Self")]`, each with its check.
macro_rules! checked_serde {
    ($($type:ty => $check:expr),* $(,)?) => {$(
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                <$type>::serialize(self, serializer)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::checked::read(|| <$type>::deserialize(deserializer), $check)
            }
        }
    )*};
}

pub(crate) use checked_serde;
