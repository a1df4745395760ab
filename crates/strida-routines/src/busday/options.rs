//! The working week, and what becomes of a date that is no business day.

use std::str::FromStr;

use strida_array::{Error, Result};
use strida_dtype::{ensure, err};

const DAY_NAMES: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

/// The days of the week that are worked, by default Monday to Friday.
///
/// It parses from seven digits that start on Monday, or from the days' first three letters.
///
/// ```
/// use strida::Weekmask;
///
/// assert_eq!("Sun Mon Tue".parse::<Weekmask>()?, "1100001".parse()?);
/// assert_eq!(Weekmask::new([true; 7])?.days(), [true; 7]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Weekmask([bool; 7]);

impl Weekmask {
    /// The week with these days, from Monday on. At least one must be worked.
    pub fn new(days: [bool; 7]) -> Result<Self> {
        ensure!(days.contains(&true), Value, "a weekmask needs at least one working day");
        Ok(Self(days))
    }

    /// Whether each day is worked, from Monday on.
    pub fn days(self) -> [bool; 7] {
        self.0
    }
}

impl Default for Weekmask {
    fn default() -> Self {
        Self([true, true, true, true, true, false, false])
    }
}

impl FromStr for Weekmask {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if let Ok(digits) = <[u8; 7]>::try_from(text.as_bytes())
            && digits.iter().all(|digit| b"01".contains(digit))
        {
            return Self::new(digits.map(|digit| digit == b'1'));
        }
        let mut days = [false; 7];
        for name in text.split_whitespace().flat_map(|word| word.as_bytes().chunks(3)) {
            let day = DAY_NAMES.iter().position(|own| own.as_bytes() == name).ok_or_else(|| {
                err!(Value, "'{text}' is no weekmask; write one like '1111100' or 'Sat Sun'")
            })?;
            days[day] = true;
        }
        Self::new(days)
    }
}

/// What a date that is no business day becomes, before it is moved. It parses from NumPy's names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Roll {
    /// It is an error, and so is NaT. With the other rules, NaT stays NaT.
    #[default]
    Raise,
    /// NaT.
    Nat,
    /// The next business day. NumPy also calls this `forward`.
    Following,
    /// The last business day before it. NumPy also calls this `backward`.
    Preceding,
    /// The following day, unless that is in another month, and then the preceding one.
    ModifiedFollowing,
    /// The preceding day, unless that is in another month, and then the following one.
    ModifiedPreceding,
}

impl FromStr for Roll {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "raise" => Ok(Self::Raise),
            "nat" => Ok(Self::Nat),
            "following" | "forward" => Ok(Self::Following),
            "preceding" | "backward" => Ok(Self::Preceding),
            "modifiedfollowing" => Ok(Self::ModifiedFollowing),
            "modifiedpreceding" => Ok(Self::ModifiedPreceding),
            _ => Err(err!(
                Value,
                "roll is 'raise', 'nat', 'forward', 'following', 'backward', 'preceding', \
                 'modifiedfollowing' or 'modifiedpreceding', not '{name}'"
            )),
        }
    }
}
