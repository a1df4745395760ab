//! Ranks players in a program's own memory, with only the engine's crates.

use strida_dtype::Result;
use strida_layout::Layout;
use strida_memory::OperandView;
use strida_order::UniqueOptions;

fn main() -> Result<()> {
    strida_backend_scalar::install();

    // Each player has a team and a time. The two columns are strided views of this table.
    let table = [2, 610, 1, 745, 2, 598, 1, 702, 3, 655_u32];
    let column = |index: usize| {
        let size = size_of::<u32>();
        OperandView::from_slice(&table, Layout::new(&[5], &[2 * size as isize])?, index * size)
    };
    let (teams, times) = (column(0)?, column(1)?);

    let ranking = strida_order::lexsort(&[&times, &teams], 0)?;
    println!("players by team, fastest first: {:?}", ranking.as_slice::<i64>()?);
    assert_eq!(ranking.as_slice::<i64>()?, [3, 1, 2, 0, 4]);

    let found = strida_order::unique(&teams, &UniqueOptions::new().counts(true))?;
    let sizes = found.counts.expect("the counts were asked for");
    println!(
        "teams {:?} have {:?} players",
        found.values.as_slice::<u32>()?,
        sizes.as_slice::<i64>()?
    );
    assert_eq!(sizes.as_slice::<i64>()?, [2, 2, 1]);
    Ok(())
}
