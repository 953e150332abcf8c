//! What a body remembers of its edits, so that no edit makes it jump.

mod flow;
mod model;
mod placed;
mod wave_state;
mod wind;

pub(super) use model::WaveModel;
pub(super) use placed::Edit;
pub use wave_state::WaveState;
