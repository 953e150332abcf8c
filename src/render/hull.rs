//! Masks the water out of boats, with a height map of each hull's bottom that is rasterized on the CPU.

use bevy::{
    math::{Affine3A, FloatOrd},
    platform::collections::HashMap,
    prelude::*,
    render::render_resource::TextureFormat,
};

use super::{
    texture::new_image,
    uniform::{HullUniform, MAX_HULLS},
};
use crate::{
    mesh::Cameras,
    stream::{ImageRegion, ImageStreams, MeshEdited},
    triangles::Triangles,
};

/// Texels along each side of a hull's map.
const SIDE: usize = 128;

/// Hides the water inside a hull: from its bottom up to its highest point, along its own `y`.
///
/// The mesh can be open at the top, of any shape, and scaled or parented. It is resolved to a 128th of
/// its length and width. The 16 hulls nearest to any camera are dry, also for a camera inside one.
/// Queries still find water there, as buoyancy needs.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_swell::prelude::*;
/// # fn spawn(mut commands: Commands, dinghy: Handle<Mesh>, scene: Transform) {
/// commands.spawn((Mesh3d(dinghy.clone()), HullMask::default()));
/// // Or, for a boat that is a whole scene:
/// commands.spawn((scene, HullMask::of(dinghy)));
/// # }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, Visibility)]
pub struct HullMask {
    /// The hull's triangles, or `None` for those of the entity's own `Mesh3d`.
    pub mesh: Option<Handle<Mesh>>,
}

impl HullMask {
    /// A mask with a mesh of its own, which is not drawn.
    pub fn of(mesh: Handle<Mesh>) -> Self {
        Self { mesh: Some(mesh) }
    }
}

#[derive(Resource, Default)]
pub(super) struct Hulls {
    /// A texture array with the height map of each mesh in use.
    bottoms: Option<Handle<Image>>,
    /// Each mesh's height map, or `None` if the mesh is unusable.
    maps: HashMap<AssetId<Mesh>, Option<HeightMap>>,
    pub nearest: Vec<HullUniform>,
}

#[derive(Clone, Copy)]
struct HeightMap {
    layer: u32,
    mask_from_mesh: Affine3A,
}

impl Hulls {
    pub fn bottoms(&mut self, images: &mut Assets<Image>) -> Handle<Image> {
        let size = UVec3::new(SIDE as u32, SIDE as u32, MAX_HULLS as u32);
        let image = || new_image(size, TextureFormat::R8Unorm, vec![0; SIDE * SIDE * MAX_HULLS]);
        self.bottoms.get_or_insert_with(|| images.add(image())).clone()
    }
}

pub(super) fn choose(
    masks: Query<(
        NameOrEntity,
        &HullMask,
        Option<&Mesh3d>,
        &GlobalTransform,
        &InheritedVisibility,
    )>,
    cameras: Cameras,
    meshes: Res<Assets<Mesh>>,
    (mut events, mut edits): (MessageReader<AssetEvent<Mesh>>, MessageReader<MeshEdited>),
    (hulls, mut images): (ResMut<Hulls>, ImageStreams),
    mut ranked: Local<Vec<(FloatOrd, Entity, AssetId<Mesh>)>>,
) -> Result {
    let Hulls { bottoms: Some(bottoms), maps, nearest } = hulls.into_inner() else { return Ok(()) };
    for event in events.read() {
        if let AssetEvent::Modified { id } | AssetEvent::Removed { id } = event {
            maps.remove(id);
        }
    }
    for edit in edits.read().filter(|edit| edit.is_of_shape()) {
        maps.remove(&edit.mesh);
    }
    ranked.clear();
    ranked.extend(masks.iter().filter_map(|(name, mask, own, transform, visibility)| {
        let mesh = mask.mesh.as_ref().or(own.map(|own| &own.0)).filter(|_| visibility.get())?;
        let distance = cameras.nearest(|eye| eye.distance(transform.translation()))?;
        Some((distance, name.entity, mesh.id()))
    }));
    ranked.sort_unstable();
    ranked.truncate(MAX_HULLS);
    maps.retain(|id, map| map.is_none() || ranked.iter().any(|(.., mesh)| mesh == id));

    nearest.clear();
    for &(_, entity, id) in ranked.iter() {
        let (name, _, _, transform, _) = masks.get(entity)?;
        if !maps.contains_key(&id)
            && let Some(mesh) = meshes.get(id)
            && let Some(layer) =
                (0..).find(|layer| maps.values().flatten().all(|map| map.layer != *layer))
        {
            let map = match bottom_of(mesh) {
                Ok((mask_from_mesh, heights)) => {
                    let mut texels =
                        images.edit::<u8>(&*bottoms, ImageRegion { layer, rect: None })?;
                    for ((_, row), heights) in texels.rows_mut().zip(heights.chunks(SIDE)) {
                        row.copy_from_slice(heights);
                    }
                    Some(HeightMap { layer, mask_from_mesh })
                }
                Err(cause) => {
                    error!("the HullMask of {name} keeps no water out: its mesh {cause}");
                    None
                }
            };
            maps.insert(id, map);
        }
        if let Some(Some(HeightMap { layer, mask_from_mesh })) = maps.get(&id) {
            let rows = Mat4::from(*mask_from_mesh * transform.affine().inverse()).transpose();
            let [x, y, z, _] = rows.to_cols_array_2d();
            let hull = HullUniform { mask_from_world: [x, y, z], layer: *layer, padding: [0; 3] };
            nearest.extend(rows.is_finite().then_some(hull));
        }
    }
    Ok(())
}

/// The transform to the unit cube around a mesh, and its lowest point in that cube over each texel.
fn bottom_of(mesh: &Mesh) -> Result<(Affine3A, Vec<u8>), &'static str> {
    let triangles = Triangles::of(mesh)?;
    let bounds = bevy::camera::primitives::Aabb::enclosing(triangles.positions).unwrap_or_default();
    let scale = Vec3::from(0.5 / bounds.half_extents);
    let to_cube = Affine3A::from_scale(scale) * Affine3A::from_translation((-bounds.min()).into());
    if !to_cube.is_finite() || scale.min_element() <= 0.0 {
        return Err("must have some length, width and height");
    }
    let mut heights = vec![u8::MAX; SIDE * SIDE];
    let to_texels = |index: usize| {
        let at = to_cube.transform_point3(triangles.positions[index]);
        at * Vec3::new(SIDE as f32, 255.0, SIDE as f32) - Vec3::new(0.5, 0.0, 0.5)
    };
    for corners in triangles.iter() {
        rasterize(corners.map(to_texels), UVec2::splat(SIDE as u32), |texel, height| {
            heights[texel] = heights[texel].min(height.ceil() as u8);
        });
    }
    Ok((to_cube, heights))
}

/// Gives the index and the height of each node that a triangle covers. Nodes are at whole `x` and `z`.
#[inline]
fn rasterize([a, b, c]: [Vec3; 3], nodes: UVec2, mut take: impl FnMut(usize, f32)) {
    // A node on an edge must not fall between two triangles.
    const SLACK: f32 = 1e-3;
    let low = (a.min(b).min(c).xz() - SLACK).ceil().as_uvec2();
    let high = (a.max(b).max(c).xz() + SLACK).as_uvec2().min(nodes - 1);
    let scale = (b - a).xz().perp_dot((c - a).xz()).recip();
    for z in low.y..=high.y {
        for x in low.x..=high.x {
            let [p, q, r] = [a, b, c].map(|corner| corner.xz() - Vec2::new(x as f32, z as f32));
            let weights = Vec3::new(q.perp_dot(r), r.perp_dot(p), p.perp_dot(q)) * scale;
            if weights.is_finite() && weights.min_element() >= -SLACK {
                take(
                    (z * nodes.x + x) as usize,
                    weights.dot(Vec3::new(a.y, b.y, c.y)) / weights.element_sum(),
                );
            }
        }
    }
}
