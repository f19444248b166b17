#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace sweep::test {

struct OutputSample {
  std::string name;
  std::string output;
  std::string epochs;  // as Transcript::text gives them, without times
};

inline std::ostream& operator<<(std::ostream& out, const OutputSample& sample) {
  return out << sample.name;
}

// One frame of a Keras 3 bar. `redraws` is false for a bar's first.
inline std::string bar(const std::string& count, const std::string& rest, bool redraws = true) {
  return (redraws ? "\b\b\b" : "") + ("\r\x1b[1m" + count) +
         "\x1b[0m \x1b[32m\u2501\u2501\x1b[0m\x1b[37m\x1b[0m \x1b[1m0s\x1b[0m 2ms/step" + rest;
}

inline const std::vector<OutputSample> kSamples = {
    {"EscapedKey", R"({"\u006coss": 0.5})", "1 loss=0.5"},
    {"DashThatIsNoKeras", "epoch 1 loss: 0.5\n- 5s\nepoch 2 loss: 0.4\n- 7s\n", "1 loss=0.5 | 2 loss=0.4"},
    {"Keras1", "Epoch 1/2\n86s - loss: 0.41 - val_acc: 0.5\nEpoch 2/2\n500/500 [======] - 86s - loss: 0.3\n",
     "1 loss=0.41 val_acc=0.5 | 2 loss=0.3"},
    {"Keras2Early",
     "Train on 72 samples, validate on 4 samples\nEpoch 1/9\n - 86s - loss: 0.41 - acc: 1.3835e-04\n",
     "1 loss=0.41 acc=0.00013835"},
    {"Keras2Quiet",
     "Epoch 1/2\n500/500 - 86s - loss: nan - 86s/epoch - 172ms/step\n9/9 - 1s - loss: 7.0 - 1s/epoch - "
     "2ms/step\n",
     "1 loss=nan"},
    {"Keras2Bar",
     "Epoch 1/2\n\r  1/500 [......] - ETA: 2:01 - loss: 9.0\b\b\b\r500/500 [======] - ETA: 0s - loss: "
     "0.5\b\b\b\r"
     "500/500 [======] - 86s 172ms/step - loss: 0.41 - val_loss: 0.6\nEpoch 2/2\n\r  1/500 [......] - ETA: "
     "9s - loss: 0.1",
     "1 loss=0.41 val_loss=0.6"},
    {"Keras3Quiet",
     " Total params: 1,409 (5.50 KB)\nEpoch 1/2\n\nEpoch 1: val_loss improved from None to 0.66668, saving "
     "model to m.keras\n"
     "150/150 - 1s - 8ms/step - AUC: 0.5 - val_loss: 0.6667\nEpoch 1: early stopping\n"
     "Restoring model weights from the end of the best epoch: 1.\n150/150 - 0s - 965us/step - AUC: 0.9\n2/2 "
     "- 0s - 25ms/step\n",
     "1 AUC=0.5 val_loss=0.6667"},
    {"Keras3Bar",
     "Epoch 1/2\n" + bar(" 1/15", " - loss: 9.0", false) + bar("15/15", " - loss: 0.5") +
         "\nEpoch 1: saving model\n" + bar("15/15", " - loss: 0.4") + "\n" +
         bar(" 1/15", " - loss: 8.0", false) + bar("15/15", " - loss: 7.0") + "\n",
     "1 loss=0.4"},
    {"Keras3UnknownLength",
     "Epoch 1/2\n" + bar("   1/Unknown", " - loss: 9.0", false) + bar("15/15", " - loss: 0.4") + "\n",
     "1 loss=0.4"},
    {"KerasEvaluateInACallback",
     "Epoch 1/2\n9/9 - 0s - 1ms/step - loss: 7.0\n15/15 - 1s - 8ms/step - loss: 0.4 - val_loss: 0.5\n",
     "1 loss=0.4 val_loss=0.5"},
    {"KerasEvaluateFirst", "9/9 - 0s - 1ms/step - loss: 7.0\nEpoch 1/2\n15/15 - 1s - 8ms/step - loss: 0.4\n",
     "1 loss=0.4"},
    {"KerasOneEpoch", "15/15 - 1s - 8ms/step - loss: 0.4\n9/9 - 0s - 1ms/step - loss: 7.0\n", "1 loss=0.4"},
    {"KerasOneEpochAgainAndAgain",
     bar("15/15", " - loss: 0.5", false) + bar("15/15", " - loss: 0.4 - val_loss: 1.0") + "\n" +
         bar("15/15", " - loss: 7.0", false) + "\n" + bar("15/15", " - loss: 0.5", false) +
         bar("15/15", " - loss: 0.3 - val_loss: 2.0") + "\n",
     "1 loss=0.4 val_loss=1 | 2 loss=0.3 val_loss=2"},
    {"KerasFitAgain",
     "Run 27 of 40 | Epoch 61 of 100\nEpoch 1/2\n - 2s - loss: 4.0\nEpoch 2/2\n - 2s - loss: 3.0\nRun 28 of "
     "40 | Epoch 61 of 100\nEpoch 1/1\n - 2s - loss: 2.0\n"
     "Epoch 1/1\n - 2s - loss: 1.0\n",
     "1 loss=4 | 2 loss=3 | 3 loss=2 | 4 loss=1"},
    {"KerasResumed", "Epoch 5/9\n - 2s - loss: 4.0\n", "5 loss=4"},
    {"KerasThenATest", "Epoch 1/2\n - 2s - accuracy: 0.5\naccuracy: 88.00%\nTest accuracy: 0.88\n",
     "1 accuracy=0.5 test_accuracy=0.88"},
    {"KerasAndATaggedScore",
     "Epoch 1/2\n - 2s - loss: 4.0\nEpoch 2/2\n@sweep {f1: 1}\n - 2s - loss: 3.0\n@sweep {test: 2}\n",
     "1 loss=4 | 2 f1=1 loss=3 test=2"},
    {"KerasUntilATagNamesAnEpoch",
     "Epoch 1/2\n - 2s - loss: 4.0\n@sweep {epoch: 0, loss: 4.25}\nEpoch 2/2\n - 2s - loss: 3.0\n@sweep "
     "{epoch: 1, b: 1}\n",
     "1 loss=4.25 | 2 b=1"},
    {"HuggingFace",
     "{'loss': 0.9, 'learning_rate': 4e-05, 'epoch': 0.0}\n 50%|##  | 5/10 [00:01<00:01, "
     "4.9it/s]\r{'eval_loss': '0.5', 'epoch': '1'}\n"
     "{'loss': 0.4, 'learning_rate': 0.0, 'epoch': 1.99}\n{'train_runtime': 2.5, 'train_loss': 0.6, 'epoch': "
     "2.0}\n",
     "1 loss=0.9 learning_rate=4e-05 eval_loss=0.5 | 2 loss=0.4 learning_rate=0 train_runtime=2.5 "
     "train_loss=0.6"},
    {"XGBoost", "[0]\ttrain-rmse:0.5\tvalidation_0-ndcg@5:0.25+0.01\n[1]\ttrain-rmse:1e+02\n",
     "1 train-rmse=0.5 validation_0-ndcg@5=0.25 | 2 train-rmse=100"},
    {"LightGBM",
     "[LightGBM] [Info] Start training from score 0.5\n[1]\tvalid_0's l2: 0.2\ttraining's l2: "
     "0.1\n[2]\tcv_agg's valid l2: 0.3 + 0.01\n"
     "Early stopping, best iteration is:\n[1]\tvalid_0's l2: 0.2\n",
     "1 valid_0-l2=0.2 training-l2=0.1 | 2 valid-l2=0.3"},
    {"Spellings",
     "Epoch [1/9], Step [100/600], Loss: 0.1\nepoch=2 loss=0.2 lr=1e-3\nEPOCH 003: loss 0.3\nEpoch: "
     "[4][9/9]\tTime 0.5 (0.6)\tLoss 0.4 (0.5)\n"
     "| end of epoch   5 | time: 3.2s | valid loss  0.5 |\nEp 6 loss: tensor(0.6, grad_fn=<X>)\n[Epoch #7] "
     "D: -7.539e-05, G: .98\n",
     "1 loss=0.1 | 2 loss=0.2 lr=0.001 | 3 loss=0.3 | 4 loss=0.5 | 5 val_loss=0.5 | 6 loss=0.6 | 7 "
     "d=-7.539e-05 g=0.98"},
    {"HeadersFromZero",
     "Epoch 0/24\n------\ntrain Loss: 0.6 Acc: 0.7\nval Loss: 0.3 Acc: 0.8\nEpoch 1/24\ntrain Loss: "
     "0.5\nBest val Acc: 0.8 at epoch 0\n",
     "1 train_loss=0.6 train_acc=0.7 val_loss=0.3 val_acc=0.8 | 2 train_loss=0.5 best_val_acc=0.8"},
    {"PhaseAndFraction",
     "Train Epoch: 1 [640/60000 (1%)]\tLoss: 2.3\nTest set: Average loss: 0.035, Accuracy: 9880/10000 "
     "(99%)\n",
     "1 train_loss=2.3 test_loss=0.035 test_accuracy=0.988"},
    {"Folds", "Epoch 1 loss: 4\nEpoch 2 loss: 3\nEpoch 1 loss: 2\nEpoch 2 loss: 1\n",
     "1 loss=4 | 2 loss=3 | 3 loss=2 | 4 loss=1"},
    {"NoEpochs", "loss: 4\nval_acc: 50%\nstep 9 loss: 9\nloss: 888.33\nval_acc: 60%\n",
     "1 loss=4 val_acc=50 | 2 loss=888.33 val_acc=60"},
    {"ABaselineFirst", "initial accuracy: 0.1\nepoch 0 loss: 4\nepoch 1 loss: 3\n", "1 loss=4 | 2 loss=3"},
    {"Lightning",
     "Epoch 0: 100%|####| 9/9 [00:01<00:00, 9.1it/s, v_num=0, val_loss=0.5]\rEpoch 1:   0%|    | 0/9 "
     "[00:00<?, ?it/s, v_num=0, val_loss=0.5]\r",
     "1 val_loss=0.5"},
    {"Comparisons",
     "Epoch 1 val_loss: 0.5 | min val_loss: 0.1\nEpoch 2 val_loss: 0.4 (previous val_loss: 0.5)\nval_loss "
     "0.5 -> 0.4, saving\n"
     "Best epoch: 1, val_loss: 0.3\nLoaded checkpoint (epoch 1) val_loss: 0.3\n",
     "1 val_loss=0.5 min_val_loss=0.1 | 2 val_loss=0.4 previous_val_loss=0.5"},
    {"OneWordTwice", "Epoch 1 D loss: 0.5 G loss: 2.0\nEpoch 2, Val. Loss: 0.6, Loss: 0.2\n",
     "1 d_loss=0.5 g_loss=2 | 2 val_loss=0.6 loss=0.2"},
    {"RunningMeans", "Epoch: [0][1/5]\tLoss 1.5 (2.0)\nTest: [5/5]\tAcc@1  70.00 ( 60.00)\n * Acc@1 60.500\n",
     "1 loss=2 test_acc@1=60.5"},
    {"RunningMeansAfterColons",
     "Epoch: [0]  [ 0/40]  eta: 0:01:00  loss: 4.0 (4.0)  time: 1.5\nEpoch: [0]  [39/40]  eta: 0:00:00  "
     "loss: 2.5 (3.25)  time: 0.2\n"
     "Test:  [7/8]  eta: 0:00:00  loss: 9.0 (2.75)\n",
     "1 loss=3.25 test_loss=2.75"},
    {"SpreadInBrackets", "epoch 1 acc: 0.75 (0.02)\n", "1 acc=0.75"},
    {"PhaseBeforeTheEpoch",
     "Train: 0 [  0/20 (  0%)]  Loss: 5.00 (5.00)\nTrain: 0 [ 19/20 (100%)]  Loss: 3.00 (4.25)\n"
     "Test: [  4/4]  Loss:   1.0 ( 3.5)\nTrain: 1 [ 19/20 (100%)]  Loss: 1.00 (2.25)\nTest: [  4/4]  Loss:   "
     "7.0 ( 2.5)\n",
     "1 train_loss=4.25 test_loss=3.5 | 2 train_loss=2.25 test_loss=2.5"},
    {"BatchesOfAValidation", "Epoch: [1] [9/10] loss: 1.0 (2.0)\nValidate: [3/4] loss: 8.0 (3.0)\n",
     "1 loss=2 val_loss=3"},
    {"PhaseInBrackets",
     "07/09 08:15:01 - lib - INFO - Epoch(train) [1][30/30]  loss: 0.75\n07/09 08:15:09 - lib - INFO - "
     "Epoch(val) [1][5/5]  accuracy/top1: 55.5\n",
     "1 loss=0.75 val_accuracy/top1=55.5"},
    {"ShortPhase", "Epoch: 1 | Train Loss: 0.5 Vali Loss: 0.75 Test Loss: 0.25\n",
     "1 train_loss=0.5 val_loss=0.75 test_loss=0.25"},
    {"BarOfAValidation",
     "Epoch 0: 100%|##| 9/9 [00:04<00:00, loss=0.5]\nValidating: 100%|##| 2/2 [00:01<00:00, val_loss=0.75]\n"
     "Epoch 1: 100%|##| 9/9 [00:04<00:00, loss=0.25]\n",
     "1 loss=0.5 val_loss=0.75 | 2 loss=0.25"},
    {"KerasBarOfAnotherLibrary",
     "epoch: 1, loss: 0.5\n8/8 [=====] - 3s 33ms/step - batch_cost: 0.03\nepoch: 2, loss: 0.25\n",
     "1 loss=0.5 | 2 loss=0.25"},
    {"ValueAfterAVerb", "epoch 1 loss: 0.5\nThe validation accuracy is 64.5%\nThe seed is 3.0\n",
     "1 loss=0.5 val_accuracy=64.5"},
    {"TableOfEpochs",
     "epoch     train_loss  valid_loss  error_rate  time\n0         0.875       0.75        0.25        "
     "00:07\n"
     "1         0.5         0.625       0.125       00:06\n",
     "1 train_loss=0.875 valid_loss=0.75 error_rate=0.25 | 2 train_loss=0.5 valid_loss=0.625 "
     "error_rate=0.125"},
    {"TableWithBars",
     "  Epoch   GPU_mem   box_loss   Size\n    1/2   1.2G   9.5   320:  50%|#  | 1/2\r    1/2   1.2G   2.5   "
     "320: 100%|##| 2/2\n"
     "   Class   Images   mAP50   mAP50-95): 100%|##| 1/1\n     all   16   0.25   0.125\n     cat   16   "
     "0.75   0.5\n",
     "1 box_loss=2.5 mAP50=0.25 mAP50-95=0.125"},
    {"TableThatSumsUp",
     "epoch 1 loss: 0.55\nepoch 2 loss: 0.45\n| epoch | loss |\n| 1 | 0.6 |\n| 2 | 0.4 |\n",
     "1 loss=0.55 | 2 loss=0.45"},
    {"TableOfModels", "epoch 1 loss: 0.5\nmodel    accuracy\nforest   0.75\nlinear   0.25\n", "1 loss=0.5"},
    {"MatrixAfterATable", "epoch  loss\n1  0.5\n2  0.25\nConfusions\n40  2\n", "1 loss=0.5 | 2 loss=0.25"},
    {"BoxOfOneStep",
     "-----------------\n| rollout/  |  |\n|    ep_rew_mean | 30.5 |\n| time/  |  |\n|    total_timesteps | "
     "256 |\n-----------------\n",
     "1 ep_rew_mean=30.5 total_timesteps=256"},
    {"CatBoost",
     "0:\tlearn: 0.75\ttest: 0.875\tbest: 0.875 (0)\ttotal: 5ms\n1:\tlearn: 0.5\ttest: 0.9\tbest: 0.875 "
     "(0)\ttotal: 9ms\n",
     "1 learn=0.75 test=0.875 | 2 learn=0.5 test=0.9"},
    {"ScikitLearn", "Iteration 1, loss = 0.75000000\nIteration 2, loss = 0.50000000\n",
     "1 loss=0.75 | 2 loss=0.5"},
    {"SettingsDump",
     "Full config:\nHEAD:\n  SCORE_THRESH: 0.05\n  IOU: 0.5\nRPN:\n  IOU: 0.7\nStarting\nval loss: 0.25\n",
     "1 val_loss=0.25"},
    {"SourceListing", "    val_loss = 0.0\nstep 0: val loss 8.5\nstep 50: val loss 2.5\n",
     "1 val_loss=8.5 | 2 val_loss=2.5"},
    {"TestAfterTraining",
     "{'eval_loss': 0.25, 'epoch': 1.0}\n{'train_runtime': 3.5, 'train_loss': 0.5, 'epoch': "
     "1.0}\n{'eval_loss': 0.75, 'epoch': 1.0}\n",
     "1 eval_loss=0.25 train_runtime=3.5 train_loss=0.5 final_eval_loss=0.75"},
    {"TrailingFigures",
     "workers: 4\nepoch 1 loss: 0.5\nqueue: 3\nepoch 2 loss: 0.25\nsize_mb: 12.5\nlr: 0.1\n",
     "1 loss=0.5 | 2 loss=0.25 size_mb=12.5"},
    {"BracketedCounters",
     "[1,  2000] loss: 2.1\n[1,  4000] loss: 1.1\n[2/3][50/99]\tLoss_D: 0.5\nAccuracy of the network on the "
     "10000 test images: 54 %\n",
     "1 loss=1.1 | 2 loss_d=0.5 test_accuracy=54"},
    {"BatchesUnderAHeader",
     "EPOCH 1:\n  batch 1000 loss: 1.1\n  batch 2000 loss: 0.1\nLOSS train 0.11 valid 0.12\nTest Error: \n "
     "Accuracy: 41.5%\n",
     "1 loss=0.1 train_loss=0.11 val_loss=0.12 test_accuracy=41.5"},
    {"EpochNamedAfterwards", "Val loss: 0.1\nEpoch 1 done\nVal loss: 0.2\nEpoch 2 done\n",
     "1 val_loss=0.1 | 2 val_loss=0.2"},
    {"StepsAlone", "step 250: val loss 1.5\niter 260: loss 1.1\nstep 500: val loss 1.25\n",
     "1 val_loss=1.5 | 2 loss=1.1 val_loss=1.25"},
    {"KerasEvaluateThenOwnLoop",
     "10/10 - 1s - 5ms/step - loss: 2.3\nEpoch 1: loss: 0.5\nEpoch 2: loss: 0.3\n",
     "1 loss=0.5 | 2 loss=0.3"},
    {"Logging",
     "2031-04-05 12:30:45,123 - INFO - train.py:88 - cuda:0 - Epoch 1: loss=0.5\n12:30:46 - epoch 2 - loss: "
     "0.25\n",
     "1 loss=0.5 | 2 loss=0.25"},
    {"Noise",
     "2031-04-05 12:30:45.123456: I tensorflow/core/util/port.cc:153] oneDNN is on, precision: 3.5\n"
     "E0000 00:00:1700000000.123456   812 cuda_dnn.cc:8310] Unable to register, error: "
     "3\nWARNING:absl:loss=0.5 at epoch 3\n"
     "/lib/x.py:12: UserWarning: `loss` 0.5\nNamespace(epoch=10, loss=1.0)\n{'epoch': 10, 'lr': "
     "0.1}\nepoch=10 lr=0.1\n"
     "epochs: 10, batch_size: 32, loss_weight: 0.5, mixed_precision=16\nTrainable params: 1409\nPyTorch "
     "2.1.0, seed: 42\nerror: 2\n",
     ""},
};

}  // namespace sweep::test
