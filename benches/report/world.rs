//! Ground that is streamed, dug and moved, each against the yardstick.

#[path = "../../examples/island/coast.rs"]
#[allow(dead_code, reason = "some of it is only for drawing")]
mod island_coast;

use bevy::{asset::RenderAssetUsages, prelude::*};
use bevy_swell::prelude::*;

use crate::{
    Times,
    clock::{Cost, quantile},
    edits, regatta, shapes,
    timing::{self, Busy},
    upload,
};

/// What an edit adds to the worst frame of the three seconds that its surf takes to settle: the median of five.
fn worst_frame(app: &mut App, mut edit: impl FnMut(&mut World, u16)) -> Cost {
    timing::frames(app, 240, false);
    let worst = |app: &mut App| quantile(&timing::frames(app, 180, false), 1.0);
    let added = (0..5).map(|round| {
        let before = worst(app);
        edit(app.world_mut(), round);
        worst(app) - before
    });
    quantile(&added.collect::<Vec<_>>(), 0.5)
}

/// 128 m of a beach that the camera looks along.
fn chunk(index: i32, lift: f32) -> (Mesh, Transform) {
    let corner = (IVec2::new(index % 20, index / 20) - 10).as_vec2() * 128.0;
    let mut mesh = shapes::sheet(UVec2::splat(65), |place| {
        let at = corner + place * 128.0;
        let height = (lift - at.y - 60.0 + 20.0 * (at.x / 90.0).sin()) / 30.0;
        ((place * 128.0).extend(height).xzy(), Color::WHITE)
    });
    mesh.asset_usage = RenderAssetUsages::MAIN_WORLD;
    (mesh, Transform::from_xyz(corner.x, 0.0, corner.y))
}

fn spawn_chunk(world: &mut World, (mesh, place): (Mesh, Transform)) -> Entity {
    let mesh = Mesh3d(world.add_asset(mesh));
    world.spawn((mesh, place, Seabed)).id()
}

fn chunked() -> (App, Vec<Entity>) {
    let mut app = edits::scene(Water::ocean());
    let chunks = (0..400).map(|index| spawn_chunk(app.world_mut(), chunk(index, 0.0))).collect();
    (app, chunks)
}

/// The one under the camera.
pub fn swap_chunk() -> Times {
    let (baseline, (mut app, mut chunks)) = (upload::yardstick(), chunked());
    let swap = |world: &mut World, round| {
        world.despawn(chunks[209]);
        chunks[209] = spawn_chunk(world, chunk(209, 1.0 + f32::from(round)));
    };
    [worst_frame(&mut app, swap), baseline]
}

pub fn shift_origin() -> Times {
    let (baseline, (mut app, _)) = (upload::yardstick(), chunked());
    let shift = |world: &mut World, _| {
        let mut moved = world.query_filtered::<&mut Transform, Or<(With<Seabed>, With<Camera>)>>();
        moved.iter_mut(world).for_each(|mut it| it.translation.x -= 1000.3);
        world.resource_mut::<WaterOrigin>().0.x += f64::from(1000.3_f32);
    };
    [worst_frame(&mut app, shift), baseline]
}

/// Four metres of dry land, in a heightmap of 1025 x 1025. The edit itself is in the frame.
pub fn dig() -> Times {
    let heights =
        Heightmap::from_fn(Vec2::splat(2048.0), UVec2::splat(1025), |at| -2.0 - at.y / 30.0)
            .unwrap();
    let (baseline, mut app) =
        (upload::yardstick(), edits::scene(Water { bed: Bed::Heights(heights), ..Water::ocean() }));
    let dig = app.register_system(|mut water: Single<&mut Water>| {
        let Bed::Heights(heights) = &mut water.bed else { unreachable!() };
        heights.edit(Rect::new(0.0, -204.0, 4.0, -200.0), |_, height| height - 0.1).unwrap();
    });
    #[derive(Resource)]
    struct Due;
    let run = move |mut commands: Commands| {
        commands.remove_resource::<Due>();
        commands.run_system(dig);
    };
    app.add_systems(Update, run.run_if(resource_exists::<Due>));
    [worst_frame(&mut app, |world, _| world.insert_resource(Due)), baseline]
}

/// One of 4,000.
pub fn move_rock() -> Times {
    let (baseline, mut app) = (upload::yardstick(), edits::scene(Water::ocean()));
    let rock = Mesh3d(app.world_mut().add_asset(Cone::new(4.0, 6.0)));
    let place =
        |index: i32| (IVec2::new(index % 64, index / 64) - 32).as_vec2().extend(-0.1).xzy() * 40.0;
    let rocks =
        (0..4000).map(|index| (Seabed, rock.clone(), Transform::from_translation(place(index))));
    let rocks: Vec<_> = app.world_mut().spawn_batch(rocks).collect();
    let nudge = |world: &mut World, _| {
        world.get_mut::<Transform>(rocks[2080]).unwrap().translation.x += 1.0
    };
    [worst_frame(&mut app, nudge), baseline]
}

/// The whole of the `island` example's coast, at four times its speed. The memory in use goes to the standard error.
pub fn flight() -> Times {
    const METRES_A_FRAME: f32 = 160.0 / 60.0;
    const LEGS: usize = 5;
    let sea =
        Water::from_preset(include_bytes!("../../assets/presets/island/sea.water.ron")).unwrap();
    let (baseline, mut app) = (upload::yardstick(), edits::scene(sea));
    let fly = |mut camera: Single<&mut Transform, With<Camera>>, busy: Res<Busy>| {
        let [eye, focus] = island_coast::flight(METRES_A_FRAME * busy.frames as f32);
        **camera = Transform::from_translation(eye).looking_at(focus, Vec3::Y);
    };
    app.add_plugins(island_coast::plugin).add_systems(Update, fly);
    timing::frames(&mut app, 360, false);
    let legs = (0..LEGS).map(|_| {
        let cost = regatta::water_frames(
            &mut app,
            (island_coast::LENGTH / METRES_A_FRAME) as usize / LEGS - 1,
        );
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        status
            .lines()
            .filter(|line| line.starts_with("VmRSS"))
            .for_each(|line| eprintln!("# {line}"));
        cost
    });
    [legs.sum::<Cost>() / LEGS as f64, baseline]
}
