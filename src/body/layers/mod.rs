//! Each kind of [`Layer`](super::layer::Layer), in a file of its own.

mod custom;
mod joint;
mod modifiers;
mod placed;
mod ripples;
mod river;
mod sea;
mod surf;

pub(super) use custom::CustomWave;
pub use custom::WaveLayer;
pub(super) use joint::JointLayer;
pub(super) use modifiers::{ModifierLayer, ModifierSet, PlacedModifier};
pub(super) use placed::PlacedLayer;
pub(super) use river::RiverLayer;
pub(super) use sea::SeaLayer;
pub(super) use surf::SurfLayer;
