//! A mesh that holds a frame's batches, and the entity that draws it.

use bevy::{
    asset::{AssetHandleProvider, RenderAssetUsages},
    camera::{primitives::Aabb, visibility::NoAutoAabb},
    ecs::system::SystemParam,
    mesh::{Indices, MeshVertexAttribute},
    prelude::*,
};

use super::{BatchStyle, counts::Counts, index_pattern::IndexPattern};
use crate::stream::{
    bounding_box::BoundingBox,
    limits::IDLE_FRAMES,
    mesh::zeroed,
    upload::{Packed, PageDraw, RawSlice, Target, Uploads},
};

/// The smallest capacity of a page.
const MIN_CAPACITY: usize = 256;

/// Marks the entity of a page.
#[derive(Component)]
pub(super) struct BatchPage;

#[derive(SystemParam)]
pub(super) struct PageParams<'w, 's> {
    commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
    entities: Query<'w, 's, (&'static mut Aabb, &'static mut Visibility), With<BatchPage>>,
}

pub(super) struct Page {
    mesh: Handle<Mesh>,
    entity: Entity,
    pub capacity: Counts,
    /// What this frame's batches take so far.
    pub used: Counts,
    pub repeats: IndexPattern,
    bounds: BoundingBox,
    /// What to draw of it, once it is closed.
    pub draw: Option<PageDraw>,
    /// Consecutive frames in which a quarter of the capacity would have been enough.
    oversized_frames: u64,
}

impl Page {
    pub fn new(handles: &AssetHandleProvider) -> Self {
        Self {
            mesh: handles.reserve_handle().typed(),
            repeats: default(),
            entity: Entity::PLACEHOLDER,
            capacity: default(),
            used: default(),
            bounds: BoundingBox::EMPTY,
            draw: None,
            oversized_frames: 0,
        }
    }

    /// Uploads the last of the used vertices, which have `stride` words each.
    pub fn upload_vertices(&mut self, words: &[f32], stride: usize, uploads: &mut Uploads) {
        let field = RawSlice { bytes: bytemuck::cast_slice(words), size: 4 * stride };
        let first = self.used.vertices - field.len();
        let target = Target::Vertices(self.mesh.id());
        uploads.write(&Packed::Fields(&[field]), 0..field.len(), target, first);
        self.bounds = self.bounds.union(BoundingBox::of_vertices(words, stride));
    }

    /// Uploads the indices that come just before `end`.
    pub fn upload_indices(&self, indices: &[u32], end: usize, uploads: &mut Uploads) {
        let (words, target) =
            (Packed::Words(bytemuck::cast_slice(indices)), Target::Indices(self.mesh.id()));
        uploads.write(&words, 0..indices.len(), target, end - indices.len());
    }

    /// Ends the frame: sizes, bounds and shows the page. False if it has long been unused, and is gone.
    pub fn close(
        &mut self,
        style: &BatchStyle,
        attributes: &[MeshVertexAttribute],
        params: &mut PageParams,
    ) -> bool {
        let used = std::mem::take(&mut self.used);
        let needed = used.map(|count| count.max(MIN_CAPACITY).next_power_of_two());
        let oversized = used.indices == 0 || needed.map(|count| 4 * count).is_within(self.capacity);
        self.oversized_frames = if oversized { self.oversized_frames + 1 } else { 0 };
        if self.oversized_frames > IDLE_FRAMES && used.indices == 0 {
            if params.entities.contains(self.entity) {
                params.commands.entity(self.entity).try_despawn();
            }
            return false;
        }
        if self.oversized_frames > IDLE_FRAMES {
            self.allocate(needed, style, attributes, params);
        } else if !needed.is_within(self.capacity) {
            self.allocate(needed.max(self.capacity), style, attributes, params);
        }

        let bounds = std::mem::replace(&mut self.bounds, BoundingBox::EMPTY).aabb();
        let (is_drawn, bounds) = (used.indices > 0 && bounds.is_some(), bounds.unwrap_or_default());
        let visibility = if is_drawn { Visibility::Visible } else { Visibility::Hidden };
        if let Ok((mut old_bounds, mut old_visibility)) = params.entities.get_mut(self.entity) {
            old_bounds.set_if_neq(bounds);
            old_visibility.set_if_neq(visibility);
        } else {
            let page = (BatchPage, Mesh3d(self.mesh.clone()), bounds, NoAutoAabb, visibility);
            let mut entity = params.commands.spawn(page);
            style.insert_on(&mut entity);
            self.entity = entity.id();
        }
        self.draw = is_drawn.then(|| PageDraw {
            entity: self.entity,
            mesh: self.mesh.id(),
            indices: used.indices as u32,
            centre: bounds.center.into(),
        });
        true
    }

    /// Makes Bevy allocate GPU memory, by uploading zeros. The node's writes come after that.
    pub fn allocate(
        &mut self,
        capacity: Counts,
        style: &BatchStyle,
        attributes: &[MeshVertexAttribute],
        params: &mut PageParams,
    ) {
        let mut mesh = Mesh::new(style.topology, RenderAssetUsages::RENDER_WORLD);
        mesh.insert_indices(Indices::U32(vec![0; capacity.indices]));
        for attribute in attributes {
            mesh.insert_attribute(*attribute, zeroed(attribute.format, capacity.vertices));
        }
        self.repeats.invalidate();
        params.meshes.insert(&self.mesh, mesh).expect("the page holds a strong handle");
        (self.capacity, self.oversized_frames) = (capacity, 0);
    }
}
