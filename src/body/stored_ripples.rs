//! The stored forms of [`Ripples`]: exact, and packed for sending.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::ripples::{MAX_FADING, Owned, Ripples};
use crate::{
    settings::{
        SettingError, check,
        limits::{MAX_SPLASHES, MAX_WAKES},
    },
    waves::ripples::PackedField,
};

/// The stored form of [`Ripples`].
#[derive(Serialize, Deserialize)]
#[serde(rename = "Ripples")]
pub(super) struct Saved {
    version: u32,
    tick: i64,
    fields: Vec<Owned>,
}

impl From<Ripples> for Saved {
    fn from(Ripples { tick, fields, .. }: Ripples) -> Self {
        Self { version: 1, tick, fields }
    }
}

impl TryFrom<Saved> for Ripples {
    type Error = SettingError;

    fn try_from(Saved { version, tick, fields }: Saved) -> Result<Self, SettingError> {
        check("version", version, 1..=1)?;
        check("tick", tick, -1 << 40..=1 << 40)?;
        let wakes = fields.iter().filter(|owned| owned.maker.is_some()).count();
        check("wakes", wakes, 0..=MAX_WAKES + MAX_FADING)?;
        check("splashes", fields.len() - wakes, 0..=MAX_SPLASHES + MAX_FADING)?;
        match fields.iter().position(|owned| !owned.field.is_sound()) {
            Some(index) => Err(damaged(index)),
            None => Ok(Self { tick, skew: 0, fields }),
        }
    }
}

/// [`Ripples`] with little precision, for sending.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PackedRipples {
    tick: i64,
    fields: Vec<(Option<Entity>, PackedField)>,
}

impl PackedRipples {
    pub fn new(ripples: &Ripples) -> Self {
        let fields = ripples.fields.iter().map(|it| (it.maker, PackedField::new(&it.field)));
        Self { tick: ripples.tick, fields: fields.collect() }
    }

    pub fn unpack(&self) -> Result<Ripples, SettingError> {
        check("fields.len()", self.fields.len(), 0..=MAX_WAKES + MAX_SPLASHES + 2 * MAX_FADING)?;
        let fields = self.fields.iter().enumerate().map(|(index, (maker, field))| {
            Ok(Owned { maker: *maker, field: field.unpack().ok_or_else(|| damaged(index))? })
        });
        Saved { version: 1, tick: self.tick, fields: fields.collect::<Result<_, _>>()? }.try_into()
    }
}

fn damaged(index: usize) -> SettingError {
    SettingError::new(format_args!("fields[{index}]"), "damaged", "as the plugin stored it")
}
