package report

import (
	"slices"

	"github.com/vscheck/vscheck/internal/batch/score"
)

// A scoreboard sets a card's inputs against its programs: the original, and each change. The more numerous go down.
type scoreboard struct {
	Cell         string
	Validity     score.Judgement
	Down, Across []caption
	Rows         [][]scoredTrial
}

type caption struct{ Name, Kind string }

type scoredTrial struct {
	score.Row
	Listing *listing // or nil
}

func (s *section) Scoreboard(card score.Card) scoreboard {
	var inputs, programs []caption
	trials := map[[2]caption]scoredTrial{} // in both orders
	for _, row := range card.Rows {
		input, program := caption{row.Input, inputKind(row.Bad)}, caption{Name: row.Change}
		if row.Stage == 1 {
			program = caption{Kind: "the original"}
		}
		if !slices.Contains(inputs, input) {
			inputs = append(inputs, input)
		}
		if !slices.Contains(programs, program) {
			programs = append(programs, program)
		}
		trial := scoredTrial{row, s.named[row.Job]}
		trials[[2]caption{input, program}], trials[[2]caption{program, input}] = trial, trial
	}
	board := scoreboard{Cell: cellWords(card.Cell), Validity: card.Validity, Down: programs, Across: inputs}
	if len(inputs) > len(programs) {
		board.Down, board.Across = inputs, programs
	}
	for _, down := range board.Down {
		var row []scoredTrial
		for _, across := range board.Across {
			row = append(row, trials[[2]caption{down, across}])
		}
		board.Rows = append(board.Rows, row)
	}
	return board
}
