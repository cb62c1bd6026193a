// The steps of core/ordinance/search.py, under the same names, on the tables that it uses.
function searcher({ index, vocabulary, patterns, limits, deeper_note }) {
  const table = object => new Map(Object.entries(object));
  const [points, byAnchor, byCitation, same] = [index.points, index.by_anchor, index.by_citation, vocabulary.same].map(table);
  const ignored = new Set(vocabulary.ignored);
  const whole = pattern => new RegExp(`^(?:${pattern})$`);
  const endings = vocabulary.endings.map(([pattern, ending]) => [whole(pattern), ending]);
  const inASentence = new RegExp(patterns.in_a_sentence, "g");

  const plain = text => text.replace(/\u2019/g, "'").normalize("NFKD").replace(/[\u0300-\u036f\u00ad]/g, "")
    .replace(/[^!-~]+/g, " ").toLowerCase();
  const trimmed = text => text.match(/[a-z0-9](?:.*[a-z0-9])?/)?.[0] ?? "";
  const wordsIn = text => text.replace(new RegExp(patterns.inside_a_word, "g"), "$1").match(new RegExp(patterns.word, "g")) ?? [];
  const stem = word => endings.reduce((cut, [pattern, ending]) => cut.replace(pattern, `$1${ending}`), word);

  function termsOf(words) {
    const stems = words.map(stem);
    const terms = [];
    for (let start = 0, length; start < words.length; start += length) {
      const standingFor = () => same.get(stems.slice(start, start + length).join(" "));
      length = Math.min(limits.longest_phrase, words.length - start);
      while (length > 1 && !standingFor()) length--;
      if (length > 1 || !ignored.has(words[start])) terms.push(...(standingFor() ?? [stems[start]]));
    }
    return terms;
  }

  function idsSpelled(words) {
    const spelled = words.trim().replace(/ +/g, " ").replace(new RegExp(patterns.prefix), "");
    const tableNumber = spelled.match(whole(patterns.table));
    if (tableNumber) return [`14.12 Table ${Number(tableNumber[1])}`];
    const number = spelled.match(whole(patterns.number));
    if (!number) return [];
    const section = number[1] || number[2];
    const tail = (number[3].match(/\d+|[a-z]/g) ?? []).map((level, depth) => depth < 2 ? `(${level})` : `${level}.`).join("");
    return (section.length === 1 ? [`${section}0`, `0${section}`] : [section]).map(digits => `14.${digits}${tail}`);
  }

  function nearestId(id) {
    if (index.ids.includes(id)) return id;
    const parent = id.replace(new RegExp(patterns.last_level), "");
    return parent === id || index.ids.some(known => known.startsWith(`${parent}(`)) ? null : nearestId(parent);
  }

  function places(ids) {
    const found = [...new Set(ids)].filter(nearestId);
    const notes = found.filter(id => !index.ids.includes(id)).map(id => deeper_note.replace("{}", id.replace(/\.$/, "")));
    return [found.map(id => index.ids.indexOf(nearestId(id))), notes.join(" ")];
  }

  const isWithin = (place, holders) => place !== null && (holders.includes(place) || isWithin(index.parents[place], holders));
  const oneLetterShort = word => [...word, ""].map((_, gap) => word.slice(0, gap) + word.slice(gap + 1));

  function meantBy(word, isLast) {
    let meant = [];
    if (isLast || word.length >= limits.shortest_abbreviation) meant = index.spellings.filter(own => own.startsWith(word));
    if (!meant.length && word.length >= limits.shortest_misspelling) {
      const slips = new Set(oneLetterShort(word));
      meant = index.spellings.filter(own => own[0] === word[0] && oneLetterShort(own).some(slip => slips.has(slip)));
    }
    return meant.find(own => !ignored.has(own));
  }

  function understood(typed) {
    const notes = new Set();
    const words = typed.map((word, position) => {
      const isKnown = index.spellings.includes(word) || termsOf([word]).every(term => points.has(term));
      const meant = isKnown ? word : meantBy(word, position === typed.length - 1);
      if (meant !== word) notes.add(meant ? `Read "${word}" as "${meant}".` : `Found no "${word}".`);
      return meant ?? word;
    });
    return [words, [...notes].join(" ")];
  }

  function ranked(asked) {
    const terms = new Set(asked.filter(term => points.has(term)));
    const [total, held, forName] = [0, 0, 0].map(() => index.ids.map(() => 0));
    for (const [place, worth] of [...terms].flatMap(term => points.get(term))) {
      total[place] += worth;
      held[place] += 1;
    }
    for (const [name, place, amongOthers, alone] of index.names) {
      if (name.every(term => terms.has(term))) {
        forName[place] = Math.max(forName[place], name.length === terms.size ? alone : amongOthers);
      }
    }
    forName.forEach((worth, place) => { total[place] += worth; });
    const least = limits.min_percent * Math.max(...total);
    return [...total.keys()].filter(place => held[place] && (held[place] === terms.size || 100 * total[place] >= least))
      .sort((one, other) => total[other] - total[one] || one - other);
  }

  return function search(typed) {
    const parts = plain(typed).split("#");
    const anchor = parts[parts.length - 1];
    if ((parts.length > 1 || anchor.includes("-")) && byAnchor.has(trimmed(anchor))) return [[byAnchor.get(trimmed(anchor))], ""];
    const text = trimmed(plain(typed)).slice(0, limits.longest_search);
    if (byCitation.has(text)) return [[byCitation.get(text)], ""];
    const ids = idsSpelled(text.split("#").pop().replace(/[^a-z0-9.()-]/g, " "));
    if (ids.length) return places(ids);
    const [cited, deeper] = places((text.match(inASentence) ?? []).flatMap(idsSpelled));
    const [words, note] = understood(wordsIn(text.replace(inASentence, " ").replace(/chapter 14/g, " ")));
    const byWords = ranked(termsOf(words));
    return [[...new Set([...byWords.filter(place => isWithin(place, cited)), ...cited, ...byWords])], `${deeper} ${note}`.trim()];
  };
}
