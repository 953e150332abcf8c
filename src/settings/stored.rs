//! [`Water`] in any of serde's formats, with the version that says which fields it has.

use std::fmt;

use bevy::prelude::*;
use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer},
};

use super::{Bed, Overlap, Water, WaterLook, WaterShape, check, limits::MAX_WAVES};
use crate::{
    bounded::at_most,
    checked,
    waves::{Sea, Wave},
};

/// The newest version of the format.
pub(super) const VERSION: u32 = 3;

/// A [`Water`] and a version in one struct, which RON cannot make with `#[serde(flatten)]`.
macro_rules! stored {
    ($($(#[$attribute:meta])* $field:ident: $type:ty = $since:literal),*) => {
        #[derive(Serialize, Deserialize)]
        #[serde(rename = "Water", default, deny_unknown_fields)]
        pub(super) struct Stored {
            version: Version,
            $($(#[$attribute])* $field: $type),*
        }

        const FIELDS: &[&str] = &["version", $(stringify!($field)),*];

        impl From<Water> for Stored {
            fn from(Water { $($field),* }: Water) -> Self {
                Self { version: Version, $($field),* }
            }
        }

        impl From<Stored> for Water {
            fn from(Stored { version: _, $($field),* }: Stored) -> Self {
                Self { $($field),* }
            }
        }

        fn after_version<'de, A: SeqAccess<'de>>(version: u32, fields: &mut A) -> Result<Water, A::Error> {
            let old = Water::default();
            Ok(Water { $($field: if version >= $since { next(fields)? } else { old.$field }),* })
        }
    };
}

// Each with the first version that has it in this place. New fields go at the end.
stored! {
    shape: WaterShape = 2, resolution: UVec2 = 2, depth: f64 = 2,
    #[serde(deserialize_with = "at_most::<MAX_WAVES, _, _>")] waves: Vec<Wave> = 2,
    blend_time: f64 = 2, look: WaterLook = 2, sea: Option<Sea> = 2, weather_time: f64 = 2,
    tide: f64 = 2, current: Vec2 = 2, density: f64 = 2, ripple_damping: f64 = 2, bed: Bed = 3,
    overlap: Overlap = 3
}

impl Default for Stored {
    fn default() -> Self {
        Water::default().into()
    }
}

/// In text it is a number, and in a binary format a [`Start`].
struct Version;

/// What a binary format holds first. Version 1 began with its shape, which had one variant.
#[derive(Serialize, Deserialize)]
enum Start {
    Rectangle { size: Vec2 },
    Version2,
    Version3,
}

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            VERSION.serialize(serializer)
        } else {
            Start::Version3.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            check("version", u32::deserialize(deserializer)?, 1..=VERSION)
                .map_err(de::Error::custom)?;
        } else {
            Start::deserialize(deserializer)?;
        }
        Ok(Self)
    }
}

impl Serialize for Water {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored::from(self.clone()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Water {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        checked::read(
            || deserializer.deserialize_struct("Water", FIELDS, ByVersion),
            Self::validate,
        )
    }
}

struct ByVersion;

impl<'de> Visitor<'de> for ByVersion {
    type Value = Water;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("struct Water")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Water, A::Error> {
        Stored::deserialize(MapAccessDeserializer::new(fields)).map(Water::from)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Water, A::Error> {
        let size = match next(&mut fields)? {
            Start::Rectangle { size } => size,
            Start::Version2 => return after_version(2, &mut fields),
            Start::Version3 => return after_version(3, &mut fields),
        };
        let (resolution, depth, waves, blend_time) =
            (next(&mut fields)?, next(&mut fields)?, next(&mut fields)?, next(&mut fields)?);
        let (color, near_color, brightness, crest_brightness, roughness, lit, wireframe) =
            next(&mut fields)?;
        let srgba = |parts| Color::from(Srgba::from_f32_array(parts));
        let (color, near_color) = (srgba(color), Option::map(near_color, srgba));
        let look = WaterLook {
            color,
            near_color,
            brightness,
            crest_brightness,
            roughness,
            lit,
            wireframe,
            ..default()
        };
        let shape = WaterShape::Rectangle { size };
        Ok(Water { shape, resolution, depth, waves, blend_time, look, ..default() })
    }
}

/// The next field of a format that has no field names, such as bincode.
pub(crate) fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(
    fields: &mut A,
) -> Result<T, A::Error> {
    fields.next_element()?.ok_or_else(|| de::Error::custom("the stored water is cut short"))
}
