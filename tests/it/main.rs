//! The integration tests, in one binary so that Bevy is linked once.
//!
//! Those in `pixels` need a graphics driver, and are ignored unless asked for. The rest run with no
//! renderer, or on wgpu's `noop` backend, which validates and copies buffers but draws nothing.

mod buoyancy;
mod coast;
mod grid;
mod hard_use;
mod headless;
mod inspector;
mod limits;
mod local;
mod manual;
mod memory;
mod network;
#[path = "../../examples/common/noise.rs"]
mod noise;
mod ocean;
mod pixels;
mod regatta;
mod rig;
mod scenes;
mod stored;
mod stream;
mod water;
#[path = "../../examples/common/wine.rs"]
mod wine;
