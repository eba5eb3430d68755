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
            Thought thought = game.GetThought();
            Console.WriteLine($"{thought.Simulations} simulations: {thought.Win:P0} to win, by {thought.Line}");
            game.Stop();
            Console.WriteLine("Try the man on " + bot.SquareName((await hint).From));

            if (arguments.Length > 1) game.SetElo(int.Parse(arguments[1]));
            var random = new Random(1);
            State state;
            while ((state = game.GetState()).MoveCount > 0)
            {
                if (state.Turn == Side.White) game.Play(random.Next(state.MoveCount));
                else game.Play((await Task.Run(() => game.Think())).Text);
                Console.Write(game.History(state.Plies).Text + " ");
            }
            Console.WriteLine($"\n{game.GetResult()} That took {state.Plies} plies.");
        }
    }
}
