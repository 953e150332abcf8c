//! Geometry that is made afresh in every frame, with no entity or asset for each piece.
//!
//! Pieces of one style are gathered in a buffer small enough to stay in the cache, which is emptied
//! into the staging ring as it fills. The render node copies them into *pages*: a few ordinary
//! meshes with entities of their own, which Bevy then draws in any pass with any material.

mod group;
mod page;
mod param;
mod style;

use bevy::{asset::AssetHandleProvider, platform::collections::HashMap, prelude::*};

pub use param::{BatchVertex, BatchWriter, Batches, MAX_BATCH_INDICES, MAX_BATCH_VERTICES};
pub use style::BatchStyle;

use super::{
    StreamSystems,
    upload::{Uploads, device_was_replaced},
};
use group::Group;
use page::PageWorld;

pub(super) fn plugin(app: &mut App) {
    let handles = app.world().resource::<Assets<Mesh>>().get_handle_provider();
    app.insert_resource(Groups { by_style: default(), handles })
        .add_systems(First, remake.run_if(device_was_replaced))
        .add_systems(PostUpdate, close.in_set(StreamSystems::Batches));
}

#[derive(Resource)]
struct Groups {
    by_style: HashMap<BatchStyle, Group>,
    /// A page's id is needed for its first write, before its size is known.
    handles: AssetHandleProvider,
}

fn close(mut groups: ResMut<Groups>, mut uploads: ResMut<Uploads>, mut world: PageWorld) {
    groups.by_style.retain(|style, group| group.close(style, &mut uploads, &mut world));
    uploads.close_pages(groups.by_style.values().flat_map(Group::draws));
}

/// Pages keep no data in the main world for Bevy to recover them from.
fn remake(mut groups: ResMut<Groups>, mut world: PageWorld) {
    groups.by_style.iter_mut().for_each(|(style, group)| group.remake(style, &mut world));
}
