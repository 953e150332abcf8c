//! Each kind of [`Layer`](super::layer::Layer), in a file of its own.

mod joint;
mod placed;
mod ripples;
mod river;
mod sea;
mod surf;

pub(super) use joint::JointLayer;
pub(super) use placed::PlacedLayer;
pub(super) use river::RiverLayer;
pub(super) use sea::SeaLayer;
pub(super) use surf::SurfLayer;
