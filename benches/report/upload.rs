//! Rewriting the positions of meshes: `MeshStreams` against `Assets::get_mut`.

use bevy::{ecs::system::RunSystemOnce, mesh::VertexAttributeValues, prelude::*};
use bevy_swell::prelude::*;

use crate::{
    Times,
    clock::Cost,
    grid::grid,
    headless::wait_for_gpu,
    timing::{self, Busy, is_busy},
};

pub fn positions(side: usize, meshes: usize) -> Times {
    let [(baseline, stock_result), (ours, our_result)] =
        [false, true].map(|streamed| measure(side, meshes, streamed));
    assert!(our_result == stock_result);
    [ours, baseline]
}

/// The milliseconds of a frame, and the bounds and positions that it ends with.
pub fn measure(side: usize, meshes: usize, streamed: bool) -> (Cost, ([Vec3A; 2], Vec<[f32; 3]>)) {
    let mut app = timing::app(|app| {
        if streamed {
            app.add_plugins(StreamPlugin)
                .add_systems(Startup, start)
                .add_systems(Update, edit_streamed.run_if(is_busy));
        } else {
            app.add_systems(Update, edit_stock.run_if(is_busy));
        }
    });
    let world = app.world_mut();
    let material = MeshMaterial3d::<StandardMaterial>(world.add_asset(StandardMaterial::default()));
    let meshes: Vec<_> = (0..meshes).map(|_| world.add_asset::<Mesh>(grid(side))).collect();
    world.spawn_batch(meshes.iter().map(|mesh| (Mesh3d(mesh.clone()), material.clone())));

    let time = timing::frame(&mut app);
    let bounds = timing::bounds(&mut app);
    (
        time,
        (
            bounds,
            if streamed {
                on_gpu(&mut app, &meshes[0])
            } else {
                on_cpu(&app, &meshes[0], Mesh::ATTRIBUTE_POSITION)
            },
        ),
    )
}

/// What the rows with no peer are held against: stock Bevy's re-upload of one 256 x 256 mesh.
pub fn yardstick() -> Cost {
    measure(256, 1, false).0
}

fn rewrite(positions: &mut [[f32; 3]], busy: &Busy) {
    let height = busy.frames as f32;
    positions.iter_mut().for_each(|position| position[1] = height);
}

fn start(entities: Query<&Mesh3d>, mut streams: MeshStreams) -> Result {
    for mesh in &entities {
        streams.start(mesh, Streaming::default().per_frame(Mesh::ATTRIBUTE_POSITION))?;
    }
    Ok(())
}

fn edit_streamed(entities: Query<&Mesh3d>, mut streams: MeshStreams, busy: Res<Busy>) -> Result {
    for mesh in &entities {
        rewrite(streams.edit(mesh, Mesh::ATTRIBUTE_POSITION, ..)?, &busy);
    }
    Ok(())
}

fn edit_stock(entities: Query<&Mesh3d>, mut meshes: ResMut<Assets<Mesh>>, busy: Res<Busy>) {
    for mesh in &entities {
        rewrite(
            float3(meshes.get_mut(mesh).unwrap().attribute_mut(Mesh::ATTRIBUTE_POSITION).unwrap()),
            &busy,
        );
    }
}

pub fn float3(values: &mut VertexAttributeValues) -> &mut [[f32; 3]] {
    let VertexAttributeValues::Float32x3(values) = values else { panic!("not three floats") };
    values
}

pub fn on_cpu(
    app: &App,
    mesh: &Handle<Mesh>,
    attribute: bevy::mesh::MeshVertexAttribute,
) -> Vec<[f32; 3]> {
    let mesh = app.world().resource::<Assets<Mesh>>().get(mesh).unwrap();
    mesh.attribute(attribute).unwrap().as_float3().unwrap().to_vec()
}

fn on_gpu(app: &mut App, mesh: &Handle<Mesh>) -> Vec<[f32; 3]> {
    let mesh = mesh.id();
    let read = move |mut streams: MeshStreams| {
        Some(streams.read_back(mesh, Mesh::ATTRIBUTE_POSITION, ..).unwrap())
    };
    let readback = app.world_mut().run_system_once::<_, Option<_>, _>(read).unwrap().unwrap();
    app.world_mut().resource_mut::<Busy>().now = false;
    app.update();
    wait_for_gpu(app);
    readback.poll().unwrap().unwrap()
}
