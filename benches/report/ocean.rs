//! A whole frame of the default ocean, against what Bevy takes to rewrite one 256 x 256 mesh.

use bevy::{
    camera::{CameraOutputMode, RenderTarget, visibility::VisibilitySystems},
    prelude::*,
    render::render_resource::TextureFormat,
};
use bevy_swell::{WaterMesh, prelude::*, stream::StreamStats};

use crate::{
    Times,
    clock::Cost,
    timing::{self, Busy, is_busy},
    upload,
};

#[derive(Clone, Copy, Default)]
pub struct Scene {
    /// Fixed steps a second, each of which samples the water at 16 points.
    pub fixed_hertz: Option<f64>,
    pub changing_weather: bool,
    pub second_camera: bool,
    /// A `StandardMaterial`, which needs a normal for each vertex.
    pub own_material: bool,
    /// The camera sails along its beach, with surf and shallows over all of the near water.
    pub island: bool,
    pub quality: WaterQuality,
    /// The sea runs in idle frames too, and only a boat's wake comes and goes.
    pub only_wake: bool,
}

pub fn frame(scene: Scene) -> Times {
    let baseline = upload::yardstick();
    [measure(scene), baseline]
}

/// What a 5 m boat's wake adds to a frame when it is near the camera, against the frame itself.
pub fn wake() -> Times {
    [measure(Scene { only_wake: true, ..default() }), measure(Scene::default())]
}

pub fn measure(scene: Scene) -> Cost {
    let mut app = timing::app(|app| {
        app.add_plugins((WaterPlugin, leave_out_rasterising)).insert_resource(scene.quality);
        if let Some(hertz) = scene.fixed_hertz {
            app.insert_resource(Time::<Fixed>::from_hz(hertz))
                .add_systems(FixedUpdate, float.run_if(is_busy));
        }
        if scene.only_wake {
            let hull = Hull::cuboid(Vec3::new(5.0, 1.5, 2.0)).unwrap();
            app.add_systems(FixedUpdate, tow).world_mut().spawn((hull, Buoyancy::default()));
        } else {
            app.add_systems(Update, sail);
        }
        if scene.changing_weather {
            app.add_systems(Update, freshen.run_if(is_busy));
        }
    });
    let world = app.world_mut();
    for eye in [Vec3::new(20.0, 5.5, 24.0), Vec3::new(-300.0, 4.0, 90.0)]
        .into_iter()
        .take(1 + usize::from(scene.second_camera))
    {
        camera(
            world,
            UVec2::new(16, 9),
            Transform::from_translation(eye).looking_to(-Vec3::new(20.0, 5.5, 24.0), Vec3::Y),
        );
    }
    let material =
        SurfaceMaterial::new::<StandardMaterial>(world.add_asset(StandardMaterial::default()));
    let mut ocean =
        world.spawn(if scene.island { crate::coast::around_island() } else { Water::ocean() });
    if scene.own_material {
        ocean.insert(material);
    }

    let ours = timing::frame(&mut app);
    let mut ripples = app.world_mut().query::<&Ripples>();
    assert_eq!(ripples.single(app.world()).unwrap().fields(), usize::from(scene.only_wake));
    let bytes = app.world().resource::<StreamStats>().uploaded_bytes;
    let vertices = vertices(&mut app);
    eprintln!("# {vertices} vertices, and {bytes} bytes uploaded");
    assert!(vertices >= 50_000 || scene.quality == WaterQuality::Low);
    ours
}

/// The cameras move at 10 m/s, so tiles come and go. In an idle frame they and the water stand still.
fn sail(
    busy: Res<Busy>,
    mut clock: ResMut<WaterClock>,
    mut cameras: Query<&mut Transform, With<Camera>>,
    mut ocean: Single<&mut Visibility, With<Water>>,
) {
    if busy.now {
        clock.unpause();
        cameras.iter_mut().for_each(|mut camera| camera.translation.x -= 10.0 / 60.0);
    } else {
        clock.pause();
    }
    ocean.set_if_neq(if busy.now { Visibility::Inherited } else { Visibility::Hidden });
}

fn tow(
    mut commands: Commands,
    (busy, clock, water): (Res<Busy>, Res<WaterClock>, WaterQuery),
    (boat, mut ripples): (Single<(Entity, &mut HullMotion)>, Single<&mut Ripples>),
) {
    let ((boat, mut motion), heading) =
        (boat.into_inner(), Vec2::from_angle(clock.seconds() as f32));
    let position = 4.0 * heading + Vec2::new(8.0, 10.0);
    motion.transform.translation = position.extend(water.height(position).unwrap_or(0.0)).xzy();
    motion.linear_velocity = 4.0 * heading.perp().extend(0.0).xzy();
    if busy.now {
        commands.entity(boat).insert(Wake);
    } else {
        commands.entity(boat).remove::<Wake>();
        **ripples = default();
    }
}

/// What it draws is never shown.
pub fn camera(world: &mut World, size: UVec2, transform: Transform) {
    let image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
    let target = RenderTarget::from(world.add_asset::<Image>(image));
    let camera = Camera { output_mode: CameraOutputMode::Skip, ..default() };
    world.spawn((Camera3d::default(), camera, Msaa::Off, target, transform));
}

/// Takes the meshes off the cameras' lists, once they have been written.
pub fn leave_out_rasterising(app: &mut App) {
    let clear = |mut cameras: Query<&mut bevy::camera::visibility::VisibleEntities>| {
        cameras.iter_mut().for_each(|mut visible| visible.clear_all());
    };
    app.add_systems(
        PostUpdate,
        clear.after(WaterSystems::Deform).after(VisibilitySystems::CheckVisibility),
    );
}

fn float(water: WaterQuery) {
    for point in 0..16 {
        std::hint::black_box(water.sample(Vec3::new(point as f32, -0.5, 3.0)));
    }
}

/// A new target in every frame, which is the most that a change can cost.
fn freshen(mut water: Single<&mut Water>, busy: Res<Busy>) {
    water.change_weather(Sea::wind(10.0 + f64::from(busy.frames) / 100.0), 20.0);
}

/// Those of empty slots are all at the origin.
fn vertices(app: &mut App) -> usize {
    let mut pages = app.world_mut().query_filtered::<(&Mesh3d, &ViewVisibility), With<WaterMesh>>();
    let seen = pages.iter(app.world()).filter(|(_, visibility)| visibility.get());
    let positions = seen.flat_map(|(mesh, _)| upload::on_cpu(app, mesh, Mesh::ATTRIBUTE_POSITION));
    positions.filter(|position| *position != [0.0; 3]).count()
}
