//! Small edits to large assets: a terrain brush and a paint brush, against `Assets::get_mut`.

use bevy::{
    asset::RenderAssetUsages,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_swell::{prelude::*, stream::ImageStreams};

use crate::{
    Times,
    grid::grid,
    timing::{self, Busy, is_busy},
    upload::{float3, on_cpu},
};

/// A square of `size` that wanders over a grid of `side`.
fn dab(busy: &Busy, side: u32, size: u32) -> URect {
    let min = UVec2::new(busy.frames * 37, busy.frames * 11) % (side - size + 1);
    URect { min, max: min + size }
}

/// Raises a square of vertices, and keeps the normals and bounds right.
pub fn sculpt(side: u32, size: u32) -> Times {
    let rows = move |busy: &Busy| {
        let URect { min, max } = dab(busy, side, size);
        (min.y..max.y).map(move |row| (row * side + min.x) as usize..(row * side + max.x) as usize)
    };
    let raise = |positions: &mut [[f32; 3]]| {
        positions.iter_mut().for_each(|position| position[1] += 0.001 * position[0])
    };
    let [(baseline, stock_normals), (ours, our_normals)] = [false, true].map(|streamed| {
        let mut app = timing::app(|app| _ = streamed.then(|| app.add_plugins(StreamPlugin)));
        let mesh: Handle<Mesh> =
            app.world_mut().add_asset(grid(side as usize).with_computed_area_weighted_normals());
        app.world_mut().spawn(Mesh3d(mesh.clone()));
        let id = mesh.id();
        let streaming = Streaming::default()
            .occasional(Mesh::ATTRIBUTE_POSITION)
            .occasional(Mesh::ATTRIBUTE_NORMAL);
        let start = move |mut streams: MeshStreams| streams.start(id, streaming.clone()).unwrap();
        let edit = move |mut streams: MeshStreams, busy: Res<Busy>| {
            rows(&busy)
                .for_each(|row| raise(streams.edit(id, Mesh::ATTRIBUTE_POSITION, row).unwrap()));
            streams.recompute_normals(id).unwrap();
        };
        let edit_stock = move |mut meshes: ResMut<Assets<Mesh>>, busy: Res<Busy>| {
            let mut mesh = meshes.get_mut(id).unwrap();
            rows(&busy).for_each(|row| {
                raise(&mut float3(mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION).unwrap())[row])
            });
            mesh.compute_area_weighted_normals();
        };
        match streamed {
            true => app.add_systems(Startup, start).add_systems(Update, edit.run_if(is_busy)),
            false => app.add_systems(Update, edit_stock.run_if(is_busy)),
        };
        (timing::frame(&mut app), on_cpu(&app, &mesh, Mesh::ATTRIBUTE_NORMAL))
    });
    assert!(our_normals == stock_normals);
    [ours, baseline]
}

/// Fills a square of an sRGB image. Neither side has mip levels, since Bevy makes none.
pub fn paint(side: u32, size: u32) -> Times {
    let [(baseline, stock_texels), (ours, our_texels)] = [false, true].map(|streamed| {
        let mut app = timing::app(|app| _ = streamed.then(|| app.add_plugins(StreamPlugin)));
        let extent = Extent3d { width: side, height: side, depth_or_array_layers: 1 };
        let image = Image::new_fill(
            extent,
            TextureDimension::D2,
            &[0; 4],
            TextureFormat::Rgba8UnormSrgb,
            RenderAssetUsages::default(),
        );
        let image: Handle<Image> = app.world_mut().add_asset(image);
        let id = image.id();
        let edit = move |mut images: ImageStreams, busy: Res<Busy>| {
            images
                .edit::<u32>(id, dab(&busy, side, size))
                .unwrap()
                .rows_mut()
                .for_each(|(_, row)| row.fill(busy.frames));
        };
        let edit_stock = move |mut images: ResMut<Assets<Image>>, busy: Res<Busy>| {
            let (mut image, URect { min, max }) =
                (images.get_mut(id).unwrap(), dab(&busy, side, size));
            let texels = bytemuck::cast_slice_mut::<_, u32>(image.data.as_mut().unwrap());
            (min.y..max.y).for_each(|y| {
                texels[(y * side + min.x) as usize..(y * side + max.x) as usize].fill(busy.frames)
            });
        };
        match streamed {
            true => app.add_systems(Update, edit.run_if(is_busy)),
            false => app.add_systems(Update, edit_stock.run_if(is_busy)),
        };
        (
            timing::frame(&mut app),
            app.world().resource::<Assets<Image>>().get(id).unwrap().data.clone(),
        )
    });
    assert!(our_texels == stock_texels);
    [ours, baseline]
}
