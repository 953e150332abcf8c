//! Geometry that is made afresh in every frame, with no entity or asset for each piece.
//!
//! Pieces of one style are gathered in a buffer small enough to stay in the cache, which is emptied
//! into the staging ring as it fills. The render node copies them into *pages*: a few ordinary
//! meshes with entities of their own, which Bevy then draws in any pass with any material.

mod counts;
mod group;
mod index_pattern;
mod page;
mod param;
mod style;
mod vertex;

use bevy::prelude::*;

pub use param::{BatchWriter, Batches};
pub use style::BatchStyle;
pub use vertex::{BatchVertex, BatchVertexType};

use super::{StreamSystems, upload::device_was_replaced};

pub(super) fn plugin(app: &mut App) {
    let handles = app.world().resource::<Assets<Mesh>>().get_handle_provider();
    app.insert_resource(group::Groups { groups: default(), handles, ascending: Vec::new() })
        .add_systems(First, group::reallocate_pages.run_if(device_was_replaced))
        .add_systems(PostUpdate, group::close.in_set(StreamSystems::Batches));
}
