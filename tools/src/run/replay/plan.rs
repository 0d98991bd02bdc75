//! A map as the page draws it.

use multiprogs_sim::bsp::{Bsp, Contents, Floor};
use serde_json::{Value, json};

/// A map from above: the floors of each of its models.
pub fn plan(name: &str, bsp: &Bsp) -> Value {
    let models = (0..).map_while(|number| bsp.model(number));
    let models = models.map(|model| bsp.floors(model).iter().map(outline).collect::<Value>());
    let extent =
        [bsp.world().bounds.min, bsp.world().bounds.max].map(|at| [at.x as i32, at.y as i32]);
    json!({"name": name, "extent": extent, "models": models.collect::<Value>()})
}

/// A slope has the height of its foot, so that it is never taken for a ceiling by one who is on it.
fn outline(floor: &Floor) -> Value {
    let kind = match floor.beneath {
        Contents::WATER => "water",
        Contents::SLIME => "slime",
        Contents::LAVA => "lava",
        _ => "rock",
    };
    let corners: Vec<_> = floor.corners.iter().map(|at| [at.x as i32, at.y as i32]).collect();
    json!([kind, floor.corners.iter().map(|at| at.z as i32).min(), corners])
}
