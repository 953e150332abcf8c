//! Keeps water out of boats.

use bevy::{
    asset::RenderAssetUsages,
    math::{Affine3A, FloatOrd},
    platform::collections::HashMap,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use super::uniform::{HullUniform, MAX_HULLS};
use crate::{
    mesh::Cameras,
    stream::{ImageRegion, ImageStreams, MeshEdited},
    triangles::{Triangles, rasterize},
};

/// Texels along each side of a hull's map.
const SIDE: usize = 128;

/// Keeps the water's picture out of a hull: from its bottom up to its highest point, along its own `y`.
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
    /// For each mesh in use, a layer of the height of its bottom.
    bottoms: Option<Handle<Image>>,
    /// `None` for a mesh that was refused.
    maps: HashMap<AssetId<Mesh>, Option<Map>>,
    pub nearest: Vec<HullUniform>,
}

#[derive(Clone, Copy)]
struct Map {
    layer: u32,
    mask_from_mesh: Affine3A,
}

impl Hulls {
    pub fn bottoms(&mut self, images: &mut Assets<Image>) -> Handle<Image> {
        let size = Extent3d {
            width: SIDE as u32,
            height: SIDE as u32,
            depth_or_array_layers: MAX_HULLS as u32,
        };
        let image = || {
            Image::new_fill(
                size,
                TextureDimension::D2,
                &[0],
                TextureFormat::R8Unorm,
                RenderAssetUsages::all(),
            )
        };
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
                    texels
                        .rows_mut()
                        .zip(heights.chunks(SIDE))
                        .for_each(|((_, row), heights)| row.copy_from_slice(heights));
                    Some(Map { layer, mask_from_mesh })
                }
                Err(cause) => {
                    error!("the HullMask of {name} keeps no water out: its mesh {cause}");
                    None
                }
            };
            maps.insert(id, map);
        }
        if let Some(Some(Map { layer, mask_from_mesh })) = maps.get(&id) {
            let rows = Mat4::from(*mask_from_mesh * transform.affine().inverse()).transpose();
            let [x, y, z, _] = rows.to_cols_array_2d();
            nearest.extend(rows.is_finite().then_some(HullUniform {
                mask_from_world: [x, y, z],
                layer: *layer,
                padding: [0; 3],
            }));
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
        rasterize(corners.map(to_texels), [SIDE; 2].into(), |texel, height| {
            heights[texel] = heights[texel].min(height.ceil() as u8);
        });
    }
    Ok((to_cube, heights))
}
