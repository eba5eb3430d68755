// The game of play.c, in C#. In Unity, the bytes come from a TextAsset: name the bot's file bot.bytes.
//
//     mono Play.exe BOT_FILE [ELO]

using System;
using System.IO;
using System.Threading.Tasks;
using Damzero;

static class Play
{
    static void Main(string[] arguments) => Run(arguments).GetAwaiter().GetResult();

    static async Task Run(string[] arguments)
    {
        using (Bot bot = Bot.Load(File.ReadAllBytes(arguments[0])))
        using (Game game = bot.NewGame(seed: 1))
        {
            // A hint that the person does not wait for.
            Task<Move> hint = Task.Run(() => game.Think(milliseconds: 60000));
            await Task.Delay(200);
            game.Stop();
            Console.WriteLine("Try " + (await hint).Text);

            if (arguments.Length > 1) game.SetElo(int.Parse(arguments[1]));
            var random = new Random(1);
            State state;
            while ((state = game.GetState()).MoveCount > 0)
            {
                Move move = state.Turn == Side.White
                    ? game.LegalMove(random.Next(state.MoveCount))
                    : await Task.Run(() => game.Think());
                Console.Write(move.Text + " ");
                game.Play(move.Text);
            }
            Console.WriteLine($"\n{state.Winner} wins after {state.Plies} plies, in {state.Fen}");
        }
    }
}
