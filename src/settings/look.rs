//! The settings of how water looks, and presets of them.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

/// How a body of [`Water`](super::Water) is coloured and shaded.
///
/// In a preset, a colour is `(red, green, blue, alpha)` in sRGB, each from 0 to 1.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct WaterLook {
    /// The vertex colour: that of water too deep to see the bed in. An alpha below 1 fades all of
    /// the surface out.
    #[serde(with = "srgba")]
    pub color: Color,
    /// If set, the colour shades into this one toward the `+z` edge.
    #[serde(with = "srgba::optional")]
    pub near_color: Option<Color>,
    /// What the colour is multiplied by at the mean level: 0 to 100.
    pub brightness: f32,
    /// What `brightness` gains for each metre above the mean level: 0 to 100.
    pub crest_brightness: f32,
    /// Perceptual roughness, from a mirror at 0 to matt at 1.
    pub roughness: f32,
    /// Whether lights fall on the water. Unlit water needs no normals, so it uploads half as much.
    pub lit: bool,
    /// Draws the edges of the triangles. They are plain lines, which every backend has.
    pub wireframe: bool,
    /// The metres of water that leave `1/e` of red, green and blue light: 0.01 to 1,000 each.
    pub clarity: Vec3,
    /// How readily crests whiten, and water foams where it meets anything: 0 to 4.
    pub foam: f32,
    /// How much spray breaking crests throw: 0 to 4.
    pub spray: f32,
    /// The contrast of the light that waves focus on what lies under them: 0 to 4.
    pub caustics: f32,
}

impl Default for WaterLook {
    fn default() -> Self {
        Self {
            color: Color::srgb(0.02, 0.2, 0.28),
            near_color: None,
            brightness: 1.0,
            crest_brightness: 0.0,
            roughness: 0.15,
            lit: true,
            wireframe: false,
            clarity: Vec3::new(1.5, 3.5, 3.5),
            foam: 1.0,
            spray: 1.0,
            caustics: 1.0,
        }
    }
}

impl WaterLook {
    /// Clear, dark blue water far from land.
    pub fn deep_ocean() -> Self {
        Self {
            color: Color::srgb(0.02, 0.15, 0.25),
            clarity: Vec3::new(2.5, 11.0, 15.0),
            roughness: 0.06,
            ..default()
        }
    }

    /// Green water with plankton and silt in it.
    pub fn coast() -> Self {
        Self {
            color: Color::srgb(0.08, 0.24, 0.24),
            clarity: Vec3::new(1.6, 3.6, 2.6),
            ..Self::deep_ocean()
        }
    }

    /// Very clear water, which turns pale sand turquoise.
    pub fn tropical_lagoon() -> Self {
        Self {
            color: Color::srgb(0.0, 0.3, 0.42),
            clarity: Vec3::new(2.2, 16.0, 19.0),
            ..Self::deep_ocean()
        }
    }

    /// Still, peaty water that hides a bed one metre down.
    pub fn murky_pond() -> Self {
        Self {
            color: Color::srgb(0.13, 0.16, 0.08),
            clarity: Vec3::new(0.5, 0.55, 0.25),
            foam: 0.0,
            roughness: 0.03,
            ..default()
        }
    }
}

/// A `Color` as four numbers, where its own form would be `Srgba((red: .., ..))`.
mod srgba {
    use bevy::prelude::*;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(color: &Color, serializer: S) -> Result<S::Ok, S::Error> {
        color.to_srgba().to_f32_array().serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Color, D::Error> {
        Deserialize::deserialize(deserializer).map(|parts| Srgba::from_f32_array(parts).into())
    }

    pub mod optional {
        use bevy::prelude::*;
        use serde::{Deserialize, Deserializer, Serialize, Serializer};

        #[derive(Serialize, Deserialize)]
        #[serde(transparent)]
        struct Present(#[serde(with = "super")] Color);

        pub fn serialize<S: Serializer>(
            color: &Option<Color>,
            serializer: S,
        ) -> Result<S::Ok, S::Error> {
            color.map(Present).serialize(serializer)
        }

        pub fn deserialize<'de, D: Deserializer<'de>>(
            deserializer: D,
        ) -> Result<Option<Color>, D::Error> {
            Ok(Option::deserialize(deserializer)?.map(|Present(color)| color))
        }
    }
}
