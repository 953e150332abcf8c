//! Geometry that is made afresh in every frame, with no entity or asset for each piece.
//!
//! Pieces of one style are gathered in a buffer small enough to stay in the cache, which is emptied
//! into the staging ring as it fills. The render node copies them into *pages*: a few ordinary
//! meshes with entities of their own, which Bevy then draws in any pass with any material.

mod group;
mod page;
mod param;
mod repeats;
mod style;
mod vertex;

use std::any::TypeId;

use bevy::{platform::collections::HashMap, prelude::*};

pub use param::{BatchWriter, Batches, MAX_BATCH_INDICES, MAX_BATCH_VERTICES};
pub use style::BatchStyle;
pub use vertex::{BatchVertex, BatchVertexType};

use super::{
    StreamSystems,
    upload::{Uploads, device_was_replaced},
};
use group::Group;
use page::PageWorld;

pub(super) fn plugin(app: &mut App) {
    let handles = app.world().resource::<Assets<Mesh>>().get_handle_provider();
    app.insert_resource(Groups { groups: default(), handles, ascending: Vec::new() })
        .add_systems(First, remake.run_if(device_was_replaced))
        .add_systems(PostUpdate, close.in_set(StreamSystems::Batches));
}

#[derive(Resource)]
struct Groups {
    /// By style and type of vertex.
    groups: HashMap<(BatchStyle, TypeId), Group>,
    /// A page's id is needed for its first write, before its size is known.
    handles: bevy::asset::AssetHandleProvider,
    /// 0, 1, 2 and so on: the indices of batches that have none.
    ascending: Vec<u32>,
}

fn close(groups: ResMut<Groups>, mut uploads: ResMut<Uploads>, mut world: PageWorld) {
    let Groups { groups, ascending, .. } = groups.into_inner();
    uploads.doubt_device();
    groups.retain(|_, group| group.close(&mut uploads, &mut world));
    uploads.close_pages(groups.values().flat_map(Group::draws));

    let largest = groups.values().map(|group| group.largest_page().vertices).max().unwrap_or(0);
    ascending.truncate(largest);
    ascending.shrink_to(2 * largest);
}

/// Pages keep no data in the main world for Bevy to recover them from.
fn remake(mut groups: ResMut<Groups>, mut world: PageWorld) {
    groups.groups.values_mut().for_each(|group| group.remake(&mut world));
}
