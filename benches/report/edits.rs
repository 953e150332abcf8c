//! A whole frame in which something is dragged, moved or set, against one in which nothing is.

use bevy::{prelude::*, render::render_resource::PipelineCache};
use bevy_swell::prelude::*;

use crate::{
    Times,
    clock::{Stopwatch, mean},
    coast,
    headless::wait_for_gpu,
    ocean,
    timing::{self, Busy},
    upload,
};

const EYE: Vec3 = Vec3::new(11.0, 4.3, 13.0);

pub fn scene(water: Water) -> App {
    let mut app =
        timing::app(|app| _ = app.add_plugins((WaterPlugin, ocean::leave_out_rasterising)));
    let eye = Transform::from_translation(EYE).looking_at(Vec3::ZERO, Vec3::Y);
    ocean::camera(app.world_mut(), UVec2::new(16, 9), eye);
    app.world_mut().spawn(water);
    app
}

/// `edit` is given a number that goes to and fro between 0 and 1, as a slider would.
fn frames(water: Water, mut edit: impl FnMut(&mut World, f32)) -> Times {
    let mut app = scene(water);
    let mut frame = 0;
    let [_, idle, edited] = [false, false, true].map(|is_edited| {
        timing::call(|| {
            frame += 1;
            if is_edited {
                edit(app.world_mut(), (frame as f32 / 37.0).sin().abs());
            }
            app.update();
            wait_for_gpu(&app);
        })
    });
    [edited, idle]
}

fn only<C: Component<Mutability = bevy::ecs::component::Mutable>, Marker: Component>(
    world: &mut World,
) -> Mut<'_, C> {
    world.query_filtered::<&mut C, With<Marker>>().single_mut(world).unwrap()
}

fn slider(water: Water, edit: impl Fn(&mut Water, f32)) -> Times {
    frames(water, |world, share| edit(&mut only::<Water, Water>(world), share))
}

pub fn wave() -> Times {
    slider(Water::pond(), |water, share| water.waves[0].wavelength = 2.0 + 3.0 * f64::from(share))
}

pub fn size() -> Times {
    slider(Water::pond(), |water, share| water.shape = WaterShape::circle(7.0 + 9.0 * share))
}

pub fn resolution() -> Times {
    slider(Water::pond(), |water, share| water.resolution = uvec2(97, 61) + (share * 200.0) as u32)
}

pub fn depth() -> Times {
    slider(Water::ocean(), |water, share| water.depth = 8.0 + 40.0 * f64::from(share))
}

pub fn tide() -> Times {
    slider(coast::around_island(), |water, share| water.tide = 2.0 * f64::from(share))
}

pub fn river() -> Times {
    slider(coast::long_river(), |water, share| {
        let WaterShape::River { points } = &mut water.shape else { unreachable!() };
        points[1].width = 9.0 + 5.0 * share;
    })
}

/// What a frame gains, in the mean, while the surf is traced again and again. It is against the yardstick.
pub fn coast() -> Times {
    let (baseline, mut app) = (upload::yardstick(), scene(coast::around_island()));
    let deepen = |mut water: Single<&mut Water>, busy: Res<Busy>| {
        water.depth = 20.0 + 40.0 * f64::from(busy.frames as f32 / 37.0).sin().abs()
    };
    app.add_systems(Update, deepen.run_if(timing::is_busy));
    let [_, idle, edited] = [false, false, true]
        .map(|is_edited| mean(&timing::frames(&mut app, 420, is_edited)[120..]));
    [edited - idle, baseline]
}

pub fn teleport() -> Times {
    frames(Water::ocean(), |world, share| {
        only::<Transform, Camera>(world).translation = EYE + Vec3::X * 9e4 * share;
    })
}

pub fn clock() -> Times {
    frames(Water::ocean(), |world, share| {
        world.resource_mut::<WaterClock>().set_seconds(1e5 * f64::from(share));
    })
}

pub fn splashes() -> Times {
    frames(Water::ocean(), |world, share| {
        world.trigger(Splash::new(Vec2::from_angle(90.0 * share).extend(0.0).xzy() * 30.0, 0.4));
    })
}

/// From making the app to the first picture with every shader compiled, against the same with no water.
pub fn start_up() -> Times {
    let [without, with] = [false, true].map(|has_water| {
        let start = Stopwatch::start();
        let mut app = timing::app(|app| _ = has_water.then(|| app.add_plugins(WaterPlugin)));
        let world = app.world_mut();
        let eye = Transform::from_translation(EYE).looking_at(Vec3::ZERO, Vec3::Y);
        ocean::camera(world, UVec2::new(160, 90), eye);
        let ball = Mesh3d(world.add_asset(Sphere::default()));
        let paint = MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE));
        world.spawn_batch(has_water.then(Water::ocean));
        world.spawn((ball, paint));
        world.spawn(DirectionalLight::default());
        let mut settled = 0;
        while settled < 4 {
            app.update();
            wait_for_gpu(&app);
            let cache = app.sub_app(bevy::render::RenderApp).world().resource::<PipelineCache>();
            settled = if cache.waiting_pipelines().next().is_some() { 0 } else { settled + 1 };
        }
        start.read()
    });
    [with, without]
}
