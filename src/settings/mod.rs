//! What a user sets about a body of water: its limits, its presets and its stored formats.

mod bed;
mod error;
pub(crate) mod geometry;
mod grey_levels;
mod heightmap;
pub mod limits;
mod look;
mod modifier;
pub(crate) mod preset;
mod preset_file;
mod report;
mod shape;
pub(crate) mod stored;
pub(crate) mod validation;
mod water;

pub use bed::Bed;
pub use error::SettingError;
pub(crate) use error::check;
pub(crate) use grey_levels::{GreyLevels, check_image_size};
pub use heightmap::Heightmap;
pub use look::WaterLook;
pub use modifier::{Vortex, WaterModifier};
pub use preset::WaterPreset;
pub use preset_file::PresetError;
pub(crate) use report::Reporter;
pub use report::WaterError;
pub use shape::{Overlap, RiverPoint, WaterShape};
pub use water::Water;
