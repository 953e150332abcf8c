//! What light does at the surface, seen from above.

use bevy::{
    camera::Hdr,
    color::palettes::basic::{BLUE, LIME, RED},
    pbr::MaterialExtension,
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
    time::TimeUpdateStrategy,
};
use bevy_swell::{ExtendedWater, WaterExtensionPlugin, prelude::*};

use super::studio::{Studio, glass};
use crate::rig::Rig;

#[test]
#[ignore = "needs a graphics driver"]
fn deeper_water_hides_more_of_the_bed_and_red_goes_first() {
    let mut studio = Studio::new(|_| {});
    let clarity = Vec3::new(2.0, 5.0, 9.0);
    studio.app.spawn(Water { look: WaterLook { clarity, ..glass().look }, ..glass() });
    studio.look(Vec3::Y * 5.0, Vec3::ZERO);
    for depth in [0.25, 1.0, 2.0, 4.0, 8.0] {
        let bed = studio.bed(Color::WHITE, depth);
        // Beer and Lambert's law, on the way up and on 0.6 of the way down.
        let expected = 0.98 * (-1.6 * depth / clarity).exp();
        let seen = studio.shoot().middle();
        assert!(seen.abs_diff_eq(expected, 0.01), "{seen} at {depth} m, for {expected}");
        studio.remove(bed);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn reflection_of_an_environment_map_grows_toward_grazing_angles_as_fresnel_says() {
    let mut studio = Studio::new(|_| {});
    studio.app.spawn(glass());
    let white = studio.app.with::<ResMut<Assets<Image>>, _>(|mut images| {
        EnvironmentMapLight::solid_color(&mut images, Color::WHITE)
    });
    let intensity = bevy::camera::Exposure::default().exposure().recip();
    studio.equip(EnvironmentMapLight { intensity, ..white });
    let mut last = 0.0;
    for degrees in [5.0_f32, 55.0, 70.0, 80.0, 86.0] {
        let incident = degrees.to_radians();
        let bent = (incident.sin() / 1.333).asin();
        let (less, more) = (incident - bent, incident + bent);
        let expected =
            ((less.sin() / more.sin()).powi(2) + (less.tan() / more.tan()).powi(2)) / 2.0;
        studio.look(20.0 * Vec3::new(0.0, incident.cos(), incident.sin()), Vec3::ZERO);
        let seen = studio.shoot().middle().y;
        assert!((seen / expected - 1.0).abs() < 0.25, "{seen} at {degrees}°, for {expected}");
        assert!(std::mem::replace(&mut last, seen) < seen);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn things_small_and_large_mirror_in_calm_water_with_any_camera() {
    let mut studio = Studio::new(|_| {});
    studio.app.spawn(glass());
    studio.block(RED, Vec3::new(-8.0, 4.0, -40.0), Vec3::new(12.0, 8.0, 2.0));
    studio.block(LIME, Vec3::new(1.5, 0.2, 0.0), Vec3::splat(0.4));
    studio.look(Vec3::new(0.0, 2.0, 9.0), Vec3::ZERO);
    let hdr: fn(&mut Studio) = |studio| studio.equip(Hdr);
    for change in [|_: &mut Studio| {}, |studio: &mut Studio| studio.equip(Msaa::Sample4), hdr] {
        change(&mut studio);
        let photo = studio.shoot();
        let [cliff, float, beside] = [[-8.0, -4.0, -39.0], [1.5, -0.2, 0.2], [-1.5, -0.2, 0.2]]
            .map(|image| photo[studio.place(image.into())]);
        assert!(cliff.x > 0.3 && cliff.y < 0.01, "{cliff}");
        assert!(float.y > 0.15 && float.x < 0.01, "{float}");
        assert_eq!(beside, Vec3::ZERO);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn refraction_bends_the_bed_and_drags_in_nothing_from_above() {
    let mut studio = Studio::new(|_| {});
    studio.bed(LIME, 2.0);
    studio.block(BLUE, Vec3::new(-2.0, -2.0, 0.0), Vec3::new(0.5, 0.1, 20.0));
    studio.block(RED, Vec3::Y * 0.6, Vec3::new(1.0, 0.05, 20.0));
    studio.look(Vec3::Y * 8.0, Vec3::ZERO);
    let dry = studio.shoot();
    let ripple = Wave { direction: Vec2::ONE, wavelength: 1.0, amplitude: 0.05, ..default() };
    let look = WaterLook { clarity: Vec3::splat(100.0), ..glass().look };
    studio.app.spawn(Water { waves: vec![ripple], look, ..default() });
    let wet = studio.shoot();
    // The plank's underside mirrors, with a fiftieth of its light.
    let moved = |channel: usize| {
        dry.iter().zip(wet.iter()).filter(|(dry, wet)| wet[channel] > dry[channel] + 0.1).count()
    };
    assert!(moved(2) > 500, "{}", moved(2));
    assert_eq!(moved(0), 0);
}

#[test]
#[ignore = "needs a graphics driver"]
fn caustics_move_light_about_the_bed_and_add_none() {
    let mut studio = Studio::new(|_| {});
    studio.bed(LinearRgba::gray(0.2), 2.0);
    studio.sun(Vec3::new(1.0, 1.0, 0.0), false);
    studio.look(Vec3::Y * 8.0, Vec3::ZERO);
    let look = WaterLook { clarity: Vec3::splat(100.0), ..glass().look };
    let body = studio.app.spawn(Water { look, ..Water::pond() });
    let with = studio.shoot();
    studio.app.get_mut::<Water>(body).look.caustics = 0.0;
    let without = studio.shoot();
    let bright = |pixel: Vec3| pixel.y > 1.5 * without.mean().y;
    assert!((with.mean().y / without.mean().y - 1.0).abs() < 0.1);
    let (with, without) = (with.share(bright), without.share(bright));
    assert!(with > 0.05 && without < 0.005, "{with} and {without}");
}

#[test]
#[ignore = "needs a graphics driver"]
fn whitecaps_grow_with_the_wind_and_foam_rings_what_stands_in_the_water() {
    let mut studio = Studio::new(|_| {});
    studio.sun(Vec3::new(0.0, 0.6, 1.0), false);
    studio.look(Vec3::new(0.0, 60.0, 60.0), Vec3::ZERO);
    let is_white = |pixel: Vec3| pixel.x > 0.1;
    let [calm, breeze, storm] = [Water::calm(), Water::ocean(), Water::storm()].map(|water| {
        let body = studio.app.spawn(water);
        let white = studio.shoot().share(is_white);
        studio.remove(body);
        white
    });
    assert!(calm == 0.0 && breeze < 0.02 && storm > 0.03 + breeze, "{calm}, {breeze}, {storm}");

    studio.app.spawn(Water { look: WaterLook { foam: 1.0, ..glass().look }, ..glass() });
    studio.block(Color::BLACK, Vec3::ZERO, Vec3::new(4.0, 4.0, 1.0));
    studio.look(Vec3::new(0.0, 2.0, 4.0), Vec3::ZERO);
    let photo = studio.shoot();
    let mut white_along = |z: f32| {
        let line = (-20..20).map(|x| Vec3::new(x as f32 / 20.0, 0.0, z));
        line.filter(|point| is_white(photo[studio.place(*point)])).count()
    };
    assert!(white_along(0.53) > 30 && white_along(1.5) == 0);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_masked_hull_is_dry_inside_and_wet_outside_under_any_transform() {
    let mut studio = Studio::new(|_| {});
    let turned = Transform::from_xyz(0.3, 0.1, 0.0)
        .with_rotation(Quat::from_euler(EulerRot::YXZ, 0.6, 0.05, 0.1))
        .with_scale(Vec3::new(1.0, 1.2, 2.0));
    let boat = studio.app.spawn((turned, Visibility::default()));
    // A bowl: a cone on its point, with no lid.
    let cone =
        Cone::new(1.5, 2.0).mesh().build().rotated_by(Quat::from_rotation_x(std::f32::consts::PI));
    let inside = StandardMaterial {
        unlit: true,
        cull_mode: Some(bevy::render::render_resource::Face::Front),
        ..Color::from(RED).into()
    };
    let hull =
        (Mesh3d(studio.app.add(cone)), MeshMaterial3d(studio.app.add(inside)), ChildOf(boat));
    let hull = studio.app.spawn(hull);
    studio.look(Vec3::Y * 9.0, Vec3::ZERO);
    let is_red = |pixel: Vec3| pixel == Vec3::X;
    let ashore = studio.shoot().share(is_red);

    let look = WaterLook { color: BLUE.into(), lit: false, ..default() };
    studio.app.spawn(Water { look, ..Water::pond() });
    assert!(studio.shoot().share(is_red) < 0.9 * ashore);
    studio.app.world_mut().entity_mut(hull).insert(HullMask::default());
    let afloat = studio.shoot();
    assert!(afloat.share(is_red) > 0.998 * ashore, "{} of {ashore}", afloat.share(is_red));
    assert_eq!(afloat.share(|pixel| pixel == Vec3::ZERO), 0.0, "a hole beside the hull");
}

#[test]
#[ignore = "needs a graphics driver"]
fn shadows_lamps_and_fog_reach_the_water_and_glass_above_it_is_drawn_over_it() {
    let mut studio = Studio::new(|_| {});
    studio.app.spawn(Water { look: WaterLook { color: LIME.into(), ..glass().look }, ..glass() });
    studio.look(Vec3::new(0.0, 6.0, 4.0), Vec3::ZERO);
    let lamp = PointLight { intensity: 2e5, ..default() };
    let lamp = studio.app.spawn((lamp, Transform::from_xyz(0.0, 2.0, 0.0)));
    assert!(studio.shoot().middle().y > 0.1);
    studio.remove(lamp);

    studio.sun(Vec3::new(1.0, 1.0, 0.0), true);
    let sunny = studio.shoot().middle();
    let roof = studio.block(RED, Vec3::new(6.0, 6.0, 0.0), Vec3::splat(2.0));
    assert!((0.2..0.8).contains(&(studio.shoot().middle().y / sunny.y)));
    studio.remove(roof);

    // Its centre is further from the camera than the water's.
    let pane = Vec3::new(0.0, 0.5, -20.0);
    let pane = studio.block(RED.with_alpha(0.5), pane, Vec3::new(5.0, 0.01, 60.0));
    studio.app.world_mut().entity_mut(pane).insert(bevy::light::NotShadowCaster);
    assert!(studio.shoot().middle().abs_diff_eq(sunny.midpoint(Vec3::X), 0.03));
    studio.remove(pane);

    let falloff = FogFalloff::Linear { start: 0.0, end: 2.0 * 6.0_f32.hypot(4.0) };
    studio.equip(DistanceFog { color: RED.into(), falloff, ..default() });
    assert!(studio.shoot().middle().abs_diff_eq(sunny.midpoint(Vec3::X), 0.03));
}

#[test]
#[ignore = "needs a graphics driver"]
fn an_extension_adds_its_own_light_until_it_is_removed() {
    const SHADER: Handle<Shader> =
        bevy::asset::uuid_handle!("5d0c9a52-6f1b-4c53-9d57-0b6f4f3c1a7e");
    const SOURCE: &str = "
        import bevy_swell::surface::{FragmentOutput, VertexOutput, read_surface, shade};

        @group(constants::MATERIAL_BIND_GROUP) @binding(100) var<uniform> glow: vec4<f32>;

        @fragment
        fn fragment(in: VertexOutput, @builtin(front_facing) is_front: bool) -> FragmentOutput {
            var surface = read_surface(in);
            surface.emissive = glow.rgb;
            return shade(in, is_front, surface);
        }";

    #[derive(Asset, AsBindGroup, Clone, TypePath)]
    struct Glow {
        #[uniform(100)]
        color: Vec4,
    }

    impl MaterialExtension for Glow {
        fn fragment_shader() -> ShaderRef {
            SHADER.into()
        }

        /// Which the water must overrule.
        fn alpha_mode() -> Option<AlphaMode> {
            Some(AlphaMode::Blend)
        }
    }

    let mut studio =
        Studio::new(|app| _ = app.add_plugins(WaterExtensionPlugin::<Glow>::default()));
    studio.app.with::<ResMut<Assets<Shader>>, _>(|mut shaders| {
        shaders.insert(&SHADER, Shader::from_wesl(SOURCE, file!())).unwrap()
    });
    studio.bed(BLUE, 0.5);
    studio.look(Vec3::Y * 5.0, Vec3::ZERO);
    let body = studio.app.spawn(glass());
    let plain = studio.shoot().middle();
    for color in [Vec4::X, Vec4::Y * 0.5] {
        studio.app.world_mut().entity_mut(body).insert(ExtendedWater(Glow { color }));
        assert!(studio.shoot().middle().abs_diff_eq(plain + color.xyz(), 0.01));
    }
    studio.app.world_mut().entity_mut(body).remove::<ExtendedWater<Glow>>();
    assert_eq!(studio.shoot().middle(), plain);
}

#[test]
#[ignore = "needs a graphics driver"]
fn rings_too_fine_for_the_mesh_glint_where_their_slopes_face_the_sun() {
    let mut studio = Studio::new(|_| {});
    let turned = Transform::from_xyz(7.0, 0.0, 3.0).with_rotation(Quat::from_rotation_y(1.0));
    let look = WaterLook { roughness: 0.35, spray: 0.0, ..glass().look };
    studio.app.spawn((Water { look, ..glass() }, turned));
    let to_sun = Vec3::new(0.4, 1.0, 0.0).normalize();
    studio.sun(to_sun, false);
    studio.look(Vec3::Y * 6.0, Vec3::ZERO);
    studio.app.update();
    studio.app.world_mut().trigger(Splash { point: Vec3::ZERO, radius: 0.4, strength: 0.6 });
    studio.app.clock().set_seconds(0.45);
    let photo = studio.shoot();

    let points =
        (-40..40).flat_map(|x| (-40..40).map(move |z| IVec3::new(x, 0, z).as_vec3() / 25.0));
    let mut lights: Vec<_> = points
        .map(|point| {
            let normal = studio.app.water(|water| water.surface(point.xz()).unwrap().normal);
            let half_way = (to_sun + (Vec3::Y * 6.0 - point).normalize()).normalize();
            (normal.dot(half_way) - half_way.y, half_way.y, photo[studio.place(point)].x)
        })
        .filter(|(_, flat, _)| (0.97..0.985).contains(flat))
        .collect();
    lights.sort_by(|a, b| a.0.total_cmp(&b.0));
    let sum = |part: &[(f32, f32, f32)]| part.iter().map(|(.., light)| light).sum::<f32>();
    let (away, toward) = (sum(&lights[..100]), sum(&lights[lights.len() - 100..]));
    assert!(toward > 4.0 * away, "{toward} and {away}");
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_fast_hull_leaves_foam_astern_and_a_splash_throws_spray_that_falls_again() {
    let mut studio =
        Studio::new(|app| _ = app.insert_resource(TimeUpdateStrategy::FixedTimesteps(8)));
    studio.app.spawn(Water { look: WaterLook { foam: 1.0, ..glass().look }, ..glass() });
    studio.sun(Vec3::new(0.0, 1.0, 1.0), false);
    studio.look(Vec3::Y * 20.0, Vec3::ZERO);
    let play = |studio: &mut Studio, frames| {
        studio.app.clock().unpause();
        studio.app.updates(frames);
        studio.app.clock().pause();
    };
    let is_white = |pixel: Vec3| pixel.x > 0.1;
    let motion = HullMotion {
        transform: Transform::from_xyz(-6.0, 0.0, 0.0),
        linear_velocity: Vec3::X * 5.0,
        ..default()
    };
    let boat = studio.app.spawn((Wake, Hull::cuboid(Vec3::new(3.0, 1.0, 1.5)).unwrap(), motion));
    studio.app.add_systems(FixedUpdate, |mut hull: Single<&mut HullMotion>| {
        hull.transform.translation.x += 5.0 / 64.0
    });
    play(&mut studio, 12);
    studio.remove(boat);
    let photo = studio.shoot();
    let mut white_along = |z: f32| {
        (-40..0)
            .filter(|x| is_white(photo[studio.place(Vec3::new(*x as f32 / 10.0, 0.0, z))]))
            .count()
    };
    assert!(white_along(0.0) > 15 && white_along(4.0) == 0);

    // From the level of the surface, only spray shows against the sky.
    studio.look(Vec3::new(0.0, 0.4, 34.0), Vec3::new(0.0, 0.4, 30.0));
    let in_the_air = |studio: &mut Studio| {
        let photo = studio.shoot();
        photo[..photo.len() / 2].iter().filter(|pixel| is_white(**pixel)).count()
    };
    studio.app.world_mut().trigger(Splash::new(Vec3::Z * 30.0, 0.5));
    play(&mut studio, 3);
    assert!(in_the_air(&mut studio) > 100);
    play(&mut studio, 10);
    assert_eq!(in_the_air(&mut studio), 0);
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_water_is_drawn_before_the_atmosphere_hazes_the_scene() {
    use bevy::{core_pipeline::schedule::Core3d, ecs::schedule::NodeId, render::RenderApp};
    let app = crate::rig::gpu(default(), |app| _ = app.add_plugins(WaterPlugin));
    let graph = app.sub_app(RenderApp).get_schedule(Core3d).unwrap().graph();
    let find =
        |name| graph.systems.iter().find(|it| it.1.name().to_string().ends_with(name)).expect(name);
    let (water, sky) =
        (find("render::pass::draw").0, find("render_sky").1.default_system_sets()[0]);
    let sky = graph.system_sets.get_key(sky).unwrap();
    assert!(graph.dependency().graph().contains_edge(NodeId::System(water), NodeId::Set(sky)));
}
