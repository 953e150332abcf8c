//! Streams an `Image` into the texture that it already has, and keeps its mip levels right.

mod layout;
mod mips;
mod param;
mod stage;

use bevy::prelude::*;

pub use param::{ImageRegion, ImageStreams, Texels};
pub(super) use stage::EditedImages;

use super::StreamSystems;

pub(super) fn plugin(app: &mut App) {
    let any_edited = |edited: Res<EditedImages>| !edited.0.is_empty();
    app.init_resource::<EditedImages>()
        .add_systems(Last, stage::stage.run_if(any_edited).in_set(StreamSystems::Stage));
}
